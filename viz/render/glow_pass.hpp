// Bodies add their light to the pixels, a pyramid of blurs smooths it where they are few, and the result is
// tone-mapped. Brightness follows surface density, so it depends on neither the zoom nor the picture's size.
#pragma once

#include "viz/render/frame_context.hpp"

namespace mote {

class GlowPass {
 public:
  void draw(const FrameContext& context, const gl::Target& picture);

 private:
  struct Level {
    gl::Target light{gl::Format::floats};
    gl::Target joined{gl::Format::floats};
  };

  gl::Program stars_{"stars.glsl", "#define PARTICLES"};
  gl::Program halving_{"halve.glsl"};
  gl::Program joining_{"glow.glsl"};
  std::vector<Level> levels_;
};

}  // namespace mote
