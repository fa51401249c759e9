// Adds each body's light, and a count of one, to the pixels around it.
uniform float blur_pixels;

#ifdef VERTEX
uniform float light_per_pixel;
uniform bool is_white;
flat out vec4 light;
flat out vec2 center_pixel;

void main() {
  vec3 center = particle_center();
  float divisor = divisor_at(center.z);
  center_pixel = pixel_of_screen(center.xy / divisor);
  bool drawn = divisor > nearest_divisor && particle_is_shown();
  gl_Position = vec4(drawn ? center_pixel / half_size - 1. : vec2(2.), 0., 1.);
  gl_PointSize = ceil(5. * blur_pixels);
  // A massless tracer shines like an average body, and a body beside the eye does not blind it.
  float weight = (mass > 0. ? mass * per_mean_mass : 1.) * particle_style().y / max(divisor * divisor, 0.1);
  light = vec4((is_white ? vec3(1.) : palette_color(particle_color())) * weight * light_per_pixel, 1.);
}
#endif

#ifdef FRAGMENT
flat in vec4 light;
flat in vec2 center_pixel;
out vec4 added;

void main() {
  vec2 offset = (gl_FragCoord.xy - center_pixel) / blur_pixels;
  added = light * exp(-0.5 * dot(offset, offset)) / (6.2831853 * blur_pixels * blur_pixels);
}
#endif
