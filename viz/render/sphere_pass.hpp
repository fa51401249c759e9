// Spheres are drawn into a buffer of depths and normals, and lit afterwards, once for each pixel.
//
// In a solid or liquid nearly all of them are hidden. A first sweep draws those that the last picture did not
// cover; a second draws any of the rest that the first does not cover. The last picture is only a guess, so
// no sphere is ever missed. Bonds come last, and are skipped where this picture's spheres cover them.
#pragma once

#include "viz/render/frame_context.hpp"

namespace mote {

class SpherePass {
 public:
  void draw(const FrameContext& context, int samples_across, const gl::Target& picture);

 private:
  void draw_spheres(const FrameContext& context, double typical_radius);
  void sweep(const FrameContext& context, int number);
  void find_cover(gl::Target& cover);
  void draw_sticks(const FrameContext& context);
  void draw_ribbons(const FrameContext& context);
  void draw_outline(const FrameContext& context);

  /// Each is compiled when first needed, for particles by type and for a styled system.
  std::array<std::optional<gl::Program>, 2> spheres_, sticks_;
  std::optional<gl::Program> ribbons_;
  gl::Program covering_{"cover.glsl"};
  gl::Program outline_{"outline.glsl"};
  gl::Program occluding_{"occlusion.glsl"};
  gl::Program shading_{"shading.glsl"};
  gl::Target surfaces_{gl::Format::one_word, true};
  gl::Target earlier_cover_{gl::Format::one_float};
  gl::Target cover_{gl::Format::one_float};
  gl::Target occlusion_{gl::Format::halves};
  gl::Vertices edges_;
  int block_pixels_ = 0;
};

}  // namespace mote
