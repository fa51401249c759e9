#include "viz/render/renderer.hpp"

#include <algorithm>
#include <numbers>

#include "sim/keys/view_checks.hpp"
#include "viz/render/glow_pass.hpp"
#include "viz/render/legend.hpp"
#include "viz/render/painter.hpp"
#include "viz/render/sphere_pass.hpp"

namespace mote {
namespace {

std::vector<TypeStyleConfig> styles_of(const SceneInfo& scene_info, const ViewConfig& view) {
  std::vector<std::string> names;
  for (const SceneInfo::Type& type : scene_info.types) names.push_back(type.name);
  std::vector<TypeStyleConfig> styles(names.size());
  for (const auto& [name, style] : view.types) {
    if (const std::optional<size_t> type = type_index(names, name)) styles[*type] = style;
  }
  size_t present = 0;
  for (size_t type = 0; type < styles.size(); ++type) {
    styles[type].color =
        styles[type].color.value_or(type_color(view.look == Look::glow ? present : type, view.look.value()));
    const SceneInfo::Type& found = scene_info.types[type];
    styles[type].radius =
        styles[type].radius.value_or(scene_info.shows_bonds(view) ? found.ball_radius : found.radius);
    present += found.count > 0 ? 1 : 0;
  }
  return styles;
}

/// Half of the light, over the disc that holds half of the bodies.
double ordinary_light_of(const FrameContext& frame_context) {
  double light = 0;
  for (size_t type = 0; type < frame_context.styles.size(); ++type) {
    if (frame_context.styles[type].visible)
      light += frame_context.scene_info.types[type].light * frame_context.styles[type].brightness;
  }
  return std::max(light, 1e-9) / (2 * std::numbers::pi * square(frame_context.scene_info.half_radius));
}

void choose_colors(FrameContext& frame_context) {
  const ViewConfig& view = frame_context.view;
  const bool glows = view.look == Look::glow;
  const bool shows_density = frame_context.coloring == surface_density;
  frame_context.map = view.map.value_or(shows_density ? ColorMap::inferno
                                        : glows       ? ColorMap::plasma
                                                      : ColorMap::viridis);
  frame_context.background = glows ? Color{} : view.background.value_or(Color{0x14171d});
  if (shows_density) {
    const double ordinary =
        frame_context.ordinary_light * frame_context.scene_info.mean_mass * std::exp2(-view.exposure);
    const bool logarithmic = view.logarithmic.value_or(true);
    frame_context.range = {logarithmic ? ordinary / 1000 : 0, ordinary * (logarithmic ? 10 : 4), logarithmic};
  }
  if (view.range) {
    const auto [low, high] = *view.range;
    frame_context.range = {low, high, low > 0 && view.logarithmic.value_or(high > 100 * low)};
  }
  if (frame_context.shows_structures()) frame_context.range = {-0.5, structure_colors.size() - 0.5};
}

void fill_tables(const FrameContext& frame_context, gl::Texture& palette, gl::Texture& style_table) {
  constexpr int map_colors = 256;
  std::vector<std::array<float, 4>> rows;
  const auto add = [&](Vec3d values) {
    rows.push_back({values.as<float>().x, values.as<float>().y, values.as<float>().z});
  };
  for (int index = 0; index < map_colors; ++index) {
    add(linear_light(frame_context.shows_structures()
                         ? structure_colors.at(index * structure_colors.size() / map_colors)
                         : map_color(frame_context.map, index / (map_colors - 1.0))));
  }
  add(linear_light(ink_on(frame_context.background)) * 0.6);
  for (const TypeStyleConfig& style : frame_context.styles) add(linear_light(style.color.value()));
  palette.assign({static_cast<int>(rows.size()), 1}, rows.data());
  rows.clear();
  for (const TypeStyleConfig& style : frame_context.styles) {
    add({style.radius.value() * frame_context.view.sphere_scale * frame_context.camera.scale,
         style.brightness, style.visible ? 1.0 : 0});
  }
  style_table.assign({static_cast<int>(rows.size()), 1}, rows.data());
}

}  // namespace

struct Renderer::Parts {
  std::string driver = reinterpret_cast<const char*>(gl::GetString(GL_RENDERER));
  ParticleBuffer particles;
  ViewFrame moment;
  std::string field;
  ColorRange range;
  gl::Texture palette{gl::Format::floats};
  gl::Texture style_table{gl::Format::floats};
  gl::Target picture{gl::Format::color};
  // These are made when first needed, since a software driver is slow to compile shaders.
  std::optional<SpherePass> spheres;
  std::optional<GlowPass> glow;
  std::optional<Painter> painter;
};

Renderer::Renderer() : parts_(std::make_unique<Parts>()) {}
Renderer::~Renderer() = default;

void Renderer::load(const RenderInput& render_input, const ViewConfig& view) {
  Parts& parts = *parts_;
  const ViewFrame& view_frame = *render_input.view_frame;
  parts.particles.load(render_input);
  const bool is_whole = render_input.columns.front().size() != view_frame.size();
  parts.moment = {view_frame.step,
                  view_frame.time,
                  view_frame.box,
                  view_frame.origin,
                  {},
                  is_whole ? 1 : view_frame.stride};
  if (const std::string before = std::exchange(parts.field, render_input.field);
      !before.empty() && before != render_input.field)
    parts.range = {};
  parts.range.follow(view_frame.column(render_input.field), view_frame.offset_of(render_input.field),
                     view.logarithmic);
}

void Renderer::draw(const SceneInfo& scene_info, const ViewConfig& view, PictureSize size) {
  Parts& parts = *parts_;
  parts.picture.resize(size);
  // Bonds name rows, which mean other particles once some have gone.
  const bool has_sticks =
      scene_info.shows_bonds(view) && static_cast<int64_t>(parts.particles.count()) == scene_info.count;
  if (has_sticks) parts.particles.load_bonds(scene_info.bonds);
  FrameContext frame_context{scene_info,
                             view,
                             parts.moment,
                             parts.particles,
                             parts.palette,
                             parts.style_table,
                             Camera(view.camera),
                             styles_of(scene_info, view),
                             coloring_of(view, {&parts.field, 1})};
  frame_context.range = parts.range;
  frame_context.has_sticks = has_sticks;
  frame_context.ordinary_light = ordinary_light_of(frame_context);
  choose_colors(frame_context);
  fill_tables(frame_context, parts.palette, parts.style_table);
  if (view.look == Look::glow) {
    (parts.glow ? *parts.glow : parts.glow.emplace()).draw(frame_context, parts.picture);
  } else {
    (parts.spheres ? *parts.spheres : parts.spheres.emplace())
        .draw(frame_context, view.antialias.value_or(true) ? 2 : 1, parts.picture);
  }
  const auto text_height = static_cast<float>(std::clamp(size.shorter() / 40, 11, 160));
  if (!parts.painter || parts.painter->text_height() != text_height) parts.painter.emplace(text_height);
  parts.picture.bind();
  parts.painter->paint(size, [&] { add_annotations(frame_context); });
  gl::check("drawing");
}

void Renderer::read(Image& image) const {
  parts_->picture.bind();
  image.size = parts_->picture.size();
  image.pixels.resize(size_t{4} * image.size.width * image.size.height);
  gl::ReadPixels(0, 0, image.size.width, image.size.height, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
  gl::check("reading the picture");
}

void Renderer::present(int left) const {
  const auto [width, height] = parts_->picture.size();
  parts_->picture.bind();
  gl::BindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
  gl::BlitFramebuffer(0, 0, width, height, left, 0, left + width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

ColorRange& Renderer::range() { return parts_->range; }

bool Renderer::came_by_interop() const { return parts_->particles.came_by_interop(); }

std::string Renderer::driver() const { return parts_->driver; }

bool Renderer::is_software() const { return driver().find("pipe") != std::string::npos; }

}  // namespace mote
