// The farthest depth in each block of pixels: whatever lies behind it is hidden.
uniform sampler2D depths;
uniform int block_pixels;
out float farthest;

void main() {
  ivec2 first = ivec2(gl_FragCoord.xy) * block_pixels;
  ivec2 end = min(first + block_pixels, textureSize(depths, 0));
  farthest = 0.;
  for (int row = first.y; row < end.y && farthest < 1.; ++row) {
    for (int column = first.x; column < end.x; ++column) {
      farthest = max(farthest, texelFetch(depths, ivec2(column, row), 0).x);
    }
  }
}
