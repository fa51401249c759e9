// The triangles of a backbone's ribbon, which the host has made.
#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 outward;
layout(location = 2) in float color_index;
out vec3 normal;
out float z, height;
flat out int color;

void main() {
  vec3 point = in_view(position - view_center);
  float divisor = divisor_at(point.z);
  normal = in_view(outward);
  z = point.z;
  height = dot(slice_normal, position);
  color = int(color_index);
  // This z only clips what is too near the eye.
  gl_Position = vec4(point.xy * pixels_per_unit() / half_size, divisor - 2. * nearest_divisor, divisor);
}
#endif

#ifdef FRAGMENT
in vec3 normal;
in float z, height;
flat in int color;
out uint surface;

void main() {
  if (height < slice_bounds.x || height > slice_bounds.y) discard;
  gl_FragDepth = depth_of(z);
  surface = pack_surface(normalize(normal).xy, color);
}
#endif
