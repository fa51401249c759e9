// How much of the sky, and of the key light, each pixel's neighbours block. The pattern of samples repeats
// every four pixels, and shading.glsl averages over as many.
uniform sampler2D depths;
uniform usampler2D surfaces;
uniform int samples_across;
uniform float reach;  // In view units.
out vec4 result;

const int taps = 12;

void main() {
  ivec2 here = ivec2(gl_FragCoord.xy) * samples_across;
  float depth = texelFetch(depths, here, 0).x;
  uint surface = texelFetch(surfaces, here, 0).x;
  result = vec4(0., 0., 6e4, 0.);
  if (depth == 1. || color_of(surface) == outline_color) return;
  vec3 point = point_at(vec2(here) + 0.5, depth);
  vec3 normal = normal_of(surface);
  float pixels = clamp(reach / divisor_at(point.z), 0.012, 0.6) * pixels_per_unit();
  float distance_reached = pixels / pixels_per_unit() * divisor_at(point.z);
  ivec2 cell = ivec2(gl_FragCoord.xy) & 3;
  int phase = cell.x + 4 * cell.y;
  float angle = float(phase) * (6.2831853 / 16.);
  vec2 direction = vec2(cos(angle), sin(angle));
  float start = float(phase * 7 & 15) / 16. + 0.3;
  vec3 blocked = vec3(0.);
  for (int tap = 0; tap < taps; ++tap) {
    float share = (float(tap) + start) / float(taps);
    vec2 there = floor(vec2(here) + direction * (1. + pixels * share * (0.25 + 0.75 * share))) + 0.5;
    float other = texture(depths, there / (2. * half_size)).x;
    vec3 toward = point_at(there, min(other, 0.9999)) - point;
    float distance = length(toward) + 1e-9;
    toward /= distance;
    float closeness = 1. - smoothstep(1.5 * distance_reached, 5. * distance_reached, distance);
    float facing_light = pow(max(dot(direction, normalize(key_light.xy)), 0.), 2.);
    blocked += vec3(closeness * smoothstep(0.05, 0.6, dot(toward, normal)),
                    closeness * facing_light * smoothstep(0.1, 0.8, toward.z), facing_light);
    direction = mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689) * direction;  // The golden angle.
  }
  result = vec4(blocked.x / float(taps), blocked.y / blocked.z, point.z, distance_reached);
}
