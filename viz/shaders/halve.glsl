// The next level of the glow's pyramid: a binomial filter, 1 5 10 10 5 1 along each axis, in nine reads.
uniform sampler2D finer;
out vec4 mean;

void main() {
  const vec3 offsets = vec3(-5. / 3., 0., 5. / 3.);
  const vec3 weights = vec3(6., 20., 6.) / 32.;
  mean = vec4(0.);
  for (int index = 0; index < 9; ++index) {
    vec2 at = 2. * gl_FragCoord.xy + vec2(offsets[index % 3], offsets[index / 3]);
    mean += weights[index % 3] * weights[index / 3] * texture(finer, at / vec2(textureSize(finer, 0)));
  }
}
