// Joins a level of the pyramid with all the coarser ones. Where a level has few bodies in a pixel, it is mostly
// noise, and the coarser ones take over: the smoothing adapts to the density. What is always taken from them
// is the halo around bright light. The finest level is then tone-mapped.
uniform sampler2D level, coarser;
uniform float pixels_in_texel, sparse_share, enough_bodies;
uniform bool is_finest, shows_density;
out vec4 result;

vec3 tone_mapped(vec3 light) {
  float peak = max(max(light.r, light.g), max(light.b, 1e-20));
  // Lupton et al. (2004): the inverse sinh keeps faint tails and bright cores, and scaling all three keeps hues.
  float stretched = pow(asinh(peak / 0.012) / asinh(9. / 0.012), 1.25);
  vec3 hue = mix(light / peak, vec3(1.), 0.9 * smoothstep(0.55, 1.15, stretched));
  return to_srgb(hue) * min(stretched, 1.);
}

void main() {
  vec4 own = texelFetch(level, ivec2(gl_FragCoord.xy), 0);
  vec4 wider = vec4(0.);
  for (int corner = 0; corner < 4; ++corner) {
    vec2 at = 0.5 * gl_FragCoord.xy + vec2(corner % 2, corner / 2) - 0.5;
    wider += 0.25 * texture(coarser, at / vec2(textureSize(coarser, 0)));
  }
  float bodies = wider.a * pixels_in_texel;
  result = mix(wider, own, mix(sparse_share, shows_density ? 1. : 0.82, smoothstep(0., 1., bodies / enough_bodies)));
  if (!is_finest) return;
  if (shows_density) {
    float place = place_in_map(result.r);
    vec2 along_palette = vec2((0.5 + place * float(map_colors - 1)) / float(textureSize(palette, 0).x), 0.5);
    result.rgb = to_srgb(texture(palette, along_palette).rgb);
  } else {
    result.rgb = tone_mapped(result.rgb);
  }
  result.a = 1.;
}
