#include "viz/render/glow_pass.hpp"

#include <algorithm>

#include "sim/keys/view_checks.hpp"

namespace mote {

void GlowPass::draw(const FrameContext& context, const gl::Target& picture) {
  constexpr int coarsest_pixels = 12;
  size_t depth = 0;
  for (PictureSize size = picture.size(); depth < 2 || size.shorter() >= coarsest_pixels; ++depth) {
    if (depth == levels_.size()) levels_.emplace_back();
    levels_[depth].light.resize(size);
    if (depth > 0) levels_[depth].joined.resize(size);
    size = {divide_up(size.width, 2), divide_up(size.height, 2)};
  }

  const PictureSize size = picture.size();
  const bool shows_density = context.coloring == surface_density;
  const double pixel_area = square(2 / (context.camera.scale * size.shorter()));
  const double light_unit =
      shows_density ? context.scene.mean_mass : std::exp2(context.view.exposure) / context.ordinary_light;
  levels_.front().light.clear();
  {
    const gl::Enabled blending(GL_BLEND);
    const gl::Enabled sizes(GL_PROGRAM_POINT_SIZE);
    gl::BlendFunc(GL_ONE, GL_ONE);
    context.use(stars_, size).set("blur_pixels", std::max(0.6, size.shorter() / 1600.0));
    stars_.set("light_per_pixel", light_unit / pixel_area * context.view_frame.stride)
        .set("is_white", shows_density ? 1 : 0);
    context.particles.draw();
  }
  for (size_t level = 1; level < depth; ++level) {
    halving_.use().set("finer", levels_[level - 1].light.texture()).fill(levels_[level].light);
  }

  const double by_count = std::clamp(0.15 * std::log10(context.scene.count) - 0.2, 0.2, 0.8);
  const double smoothing = context.view.smoothing.value_or(shows_density ? 1 : by_count);
  for (size_t level = depth - 1; level-- > 0;) {
    const Level& coarser = levels_[level + 1];
    context.use(joining_, size).set("level", levels_[level].light.texture());
    joining_.set("coarser", level + 2 == depth ? coarser.light.texture() : coarser.joined.texture());
    joining_.set("pixels_in_texel", std::pow(4.0, level)).set("is_finest", level == 0 ? 1 : 0);
    // Most of a lone body's light is either in its point or spread far: a middling blur would look like fog.
    joining_.set("sparse_share", (1 - smoothing) * (level == 0 ? 0.85 : 0.45 * (1 - smoothing)));
    // A box's filaments are thin, and matter more than the noise beside them.
    joining_.set("enough_bodies", shows_density && !context.scene.fills_box ? 24.0 : 4.0);
    joining_.set("shows_density", shows_density ? 1 : 0).fill(level == 0 ? picture : levels_[level].joined);
  }
}

}  // namespace mote
