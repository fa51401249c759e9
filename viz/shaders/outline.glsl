// The box's edges, as ribbons that the host has already laid on the screen.
#ifdef VERTEX
layout(location = 0) in vec3 corner;  // The screen's x and y, and z.
out float z;

void main() {
  z = corner.z;
  gl_Position = vec4(pixel_of_screen(corner.xy) / half_size - 1., 0., 1.) * divisor_at(z);
}
#endif

#ifdef FRAGMENT
in float z;
out uint surface;

void main() {
  gl_FragDepth = depth_of(z);
  surface = pack_surface(vec2(0.), outline_color);
}
#endif
