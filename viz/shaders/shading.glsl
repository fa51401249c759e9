// Lights each sample of a pixel, and averages them.
uniform sampler2D depths, occlusion;
uniform usampler2D surfaces;
uniform int samples_across;
uniform vec3 background;
uniform vec2 fog;  // The z at which surfaces begin to fade, and how much they do in each unit behind it.
out vec4 pixel;

vec2 light_let_through() {
  ivec2 here = ivec2(gl_FragCoord.xy);
  vec4 own = texelFetch(occlusion, here, 0);
  if (own.w == 0.) return vec2(0.85);
  vec3 sum = vec3(0.);
  for (int index = 0; index < 16; ++index) {
    vec4 other = texture(occlusion, (gl_FragCoord.xy + vec2(index % 4 - 1, index / 4 - 1)) / vec2(textureSize(occlusion, 0)));
    sum += vec3(other.xy, 1.) * max(1. - abs(other.z - own.z) / (0.4 * own.w), 0.);
  }
  vec2 blocked = sum.xy / sum.z;
  return vec2(pow(1. - blocked.x, 1.9), 1. - 0.85 * blocked.y);
}

vec3 lit(uint surface, vec2 open) {
  vec3 albedo = palette_color(color_of(surface));
  if (color_of(surface) == outline_color) return albedo;
  vec3 normal = normal_of(surface);
  float direct = open.y * (0.35 + 0.65 * open.x);
  float sky = (0.46 + 0.12 * normal.y) * (0.45 + 0.55 * normal.z) * (0.06 + open.x);
  float key = 1.05 * max(dot(normal, key_light), 0.) * direct;
  float fill = 0.16 * max(dot(normal, vec3(0.80, -0.25, 0.545)), 0.) * open.x;
  float gloss = 0.30 * pow(max(dot(normal, normalize(key_light + vec3(0., 0., 1.))), 0.), 42.) * direct;
  return albedo * (sky + key + fill) + gloss;
}

// Square roots of light fade about evenly to the eye, on a light background as on a dark one.
vec3 fogged(vec3 light, float depth) {
  float share = clamp((fog.x - z_of(depth)) * fog.y, 0., 0.55);
  vec3 root = mix(sqrt(light), sqrt(background), share);
  return share > 0. ? root * root : light;
}

void main() {
  ivec2 first = ivec2(gl_FragCoord.xy) * samples_across;
  vec2 open = light_let_through();
  vec3 sum = vec3(0.);
  for (int row = 0; row < samples_across; ++row) {
    for (int column = 0; column < samples_across; ++column) {
      ivec2 at = first + ivec2(column, row);
      float depth = texelFetch(depths, at, 0).x;
      sum += depth == 1. ? background : fogged(min(lit(texelFetch(surfaces, at, 0).x, open), 1.), depth);
    }
  }
  pixel = vec4(to_srgb(sum / float(samples_across * samples_across)), 1.);
}
