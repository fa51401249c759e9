#include "viz/render/sphere_pass.hpp"

#include <algorithm>
#include <bit>

namespace mote {
namespace {

constexpr size_t fewest_to_cull = 2000;

/// Returns the mean radius of the visible spheres, in view units.
double mean_radius(const FrameContext& context) {
  if (context.styled != nullptr) return context.styled->shapes().typical_radius * context.camera.scale;
  double sum = 0;
  double count = 0;
  for (size_t type = 0; type < context.styles.size(); ++type) {
    const double shown =
        context.styles[type].visible ? static_cast<double>(context.scene.types[type].count) : 0;
    sum += shown * context.styles[type].radius.value();
    count += shown;
  }
  return sum / std::max(count, 1.0) * context.view.sphere_scale * context.camera.scale;
}

bool is_worth_culling(const FrameContext& context) {
  return (context.styled != nullptr ? context.styled->shapes().atoms.size() : context.particles.count()) >=
         fewest_to_cull;
}

gl::Program& variant_for(const FrameContext& context, std::array<std::optional<gl::Program>, 2>& variants,
                         const char* file) {
  const bool is_styled = context.styled != nullptr;
  std::optional<gl::Program>& program = variants.at(is_styled ? 1 : 0);
  return program
             ? *program
             : program.emplace(file, is_styled ? "#define PARTICLES\n#define STYLED" : "#define PARTICLES");
}

/// Thin shapes hide little of each other, so a molecular view fades with depth to tell near from far.
void set_fog(const FrameContext& context, gl::Program& program) {
  const bool has_fog = context.styled != nullptr && context.scene.styled->is_molecular;
  const double radius =
      has_fog ? context.scene.styled->solute_radius.value_or(context.scene.radius) * context.camera.scale : 0;
  program.set("fog", context.camera.to_view(context.scene.center).z + 0.3 * radius,
              radius > 0 ? 0.36 / radius : 0);
}

}  // namespace

void SpherePass::draw(const FrameContext& context, int samples_across, const gl::Target& picture) {
  constexpr double occlusion_radii = 9;
  const PictureSize size = picture.size();
  surfaces_.resize({size.width * samples_across, size.height * samples_across});
  occlusion_.resize(size);
  surfaces_.clear(1);
  const double radius = mean_radius(context);
  draw_spheres(context, radius);
  if (context.has_sticks) draw_sticks(context);
  if (context.styled != nullptr && !context.styled->shapes().ribbons.triangles.empty()) draw_ribbons(context);
  if (context.shows_box()) draw_outline(context);
  const auto reading_surfaces = [&](gl::Program& program) -> gl::Program& {
    context.use(program, surfaces_.size()).set("samples_across", samples_across);
    return program.set("depths", surfaces_.depth()).set("surfaces", surfaces_.texture());
  };
  reading_surfaces(occluding_).set("reach", occlusion_radii * radius).fill(occlusion_);
  set_fog(context, reading_surfaces(shading_));
  shading_.set("occlusion", occlusion_.texture())
      .set("background", linear_light(context.background))
      .fill(picture);
}

void SpherePass::draw_spheres(const FrameContext& context, double typical_radius) {
  if (!is_worth_culling(context)) return sweep(context, 0);
  const PictureSize size = surfaces_.size();
  const double diameter = typical_radius * size.shorter();
  const auto block =
      static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::clamp(diameter / 2, 4.0, 64.0))));
  const PictureSize blocks{divide_up(size.width, block), divide_up(size.height, block)};
  cover_.resize(blocks);
  if (earlier_cover_.resize(blocks)) earlier_cover_.clear(1);
  block_pixels_ = block;
  sweep(context, 1);
  find_cover(cover_);
  sweep(context, 2);
  find_cover(earlier_cover_);
}

void SpherePass::sweep(const FrameContext& context, int number) {
  const gl::Enabled depth_test(GL_DEPTH_TEST);
  surfaces_.bind();
  gl::Program& spheres = variant_for(context, spheres_, "spheres.glsl");
  context.use(spheres, surfaces_.size()).set("sweep", number).set("block_pixels", 1.0 * block_pixels_);
  spheres.set("earlier_cover", earlier_cover_.texture()).set("cover", cover_.texture());
  spheres.set("sized_by_mass", context.scene.gravitates ? 1 : 0);
  if (context.styled != nullptr) return context.styled->draw_atoms();
  context.particles.draw();
}

void SpherePass::find_cover(gl::Target& cover) {
  covering_.use().set("depths", surfaces_.depth()).set("block_pixels", block_pixels_).fill(cover);
}

void SpherePass::draw_sticks(const FrameContext& context) {
  gl::Program& sticks = variant_for(context, sticks_, "sticks.glsl");
  const gl::Enabled depth_test(GL_DEPTH_TEST);
  surfaces_.bind();
  context.use(sticks, surfaces_.size())
      .set("stick_radius",
           context.view.bonds.radius.value_or(context.scene.stick_radius) * context.camera.scale);
  sticks.set("culls", is_worth_culling(context) ? 1 : 0).set("block_pixels", 1.0 * block_pixels_);
  sticks.set("cover", earlier_cover_.texture());
  const Box box = context.box();
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3d dual = cross(box.edge((axis + 1) % 3), box.edge((axis + 2) % 3)) * (1 / box.volume());
    sticks.set(std::array{"edges[0]", "edges[1]", "edges[2]"}.at(axis), box.edge(axis));
    sticks.set(std::array{"duals[0]", "duals[1]", "duals[2]"}.at(axis), box.periodic(axis) ? dual : Vec3d{});
  }
  if (context.styled != nullptr) return context.styled->draw_sticks();
  context.particles.draw_bonds();
}

void SpherePass::draw_ribbons(const FrameContext& context) {
  gl::Program& ribbons =
      ribbons_ ? *ribbons_ : ribbons_.emplace("ribbons.glsl", "#define PARTICLES\n#define RIBBONS");
  const gl::Enabled depth_test(GL_DEPTH_TEST);
  surfaces_.bind();
  context.use(ribbons, surfaces_.size());
  context.styled->draw_ribbons();
}

void SpherePass::draw_outline(const FrameContext& context) {
  const double half_width = std::max(0.0016, 1.2 / surfaces_.size().shorter());
  std::vector<Vec3f> corners;
  for (const auto& [from, to] : context.camera.visible_edges(context.box())) {
    const Vec3d along{to.x - from.x, to.y - from.y, 0};
    const Vec3d forward = norm(along) > 0 ? along * (half_width / norm(along)) : Vec3d{half_width, 0, 0};
    const Vec3d side{-forward.y, forward.x, 0};
    const std::array quad = {from - forward - side, from - forward + side, to + forward - side,
                             to + forward + side};
    for (const int corner : {0, 1, 2, 2, 1, 3}) corners.push_back(quad.at(corner).as<float>());
  }
  const gl::Enabled depth_test(GL_DEPTH_TEST);
  surfaces_.bind();
  context.use(outline_, surfaces_.size());
  edges_.bind();
  gl::BufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(corners.size() * sizeof(Vec3f)), corners.data(),
                 GL_STREAM_DRAW);
  gl::Vertices::describe(0, 3, GL_FLOAT, 0, 0);
  gl::DrawArrays(GL_TRIANGLES, 0, static_cast<GLsizei>(corners.size()));
}

}  // namespace mote
