#include "viz/render/renderer.hpp"

#include <algorithm>
#include <numbers>

#include "sim/view/view_checks.hpp"
#include "viz/render/glow_pass.hpp"
#include "viz/render/legend.hpp"
#include "viz/render/painter.hpp"
#include "viz/render/sphere_pass.hpp"

namespace mote {
namespace {

std::vector<TypeStyleConfig> styles_of(const Subject& subject, const ViewConfig& view) {
  std::vector<std::string> names;
  for (const Subject::Type& type : subject.types) names.push_back(type.name);
  std::vector<TypeStyleConfig> styles(names.size());
  for (const auto& [name, style] : view.types) {
    if (const std::optional<size_t> type = type_index(names, name)) styles[*type] = style;
  }
  size_t present = 0;
  for (size_t type = 0; type < styles.size(); ++type) {
    styles[type].color =
        styles[type].color.value_or(type_color(view.look == Look::glow ? present : type, view.look.value()));
    const Subject::Type& found = subject.types[type];
    styles[type].radius =
        styles[type].radius.value_or(subject.shows_bonds(view) ? found.ball_radius : found.radius);
    present += found.count > 0 ? 1 : 0;
  }
  return styles;
}

/// Half of the light, over the disc that holds half of the bodies.
double ordinary_light_of(const Staging& staging) {
  double light = 0;
  for (size_t type = 0; type < staging.styles.size(); ++type) {
    if (staging.styles[type].visible)
      light += staging.subject.types[type].light * staging.styles[type].brightness;
  }
  return std::max(light, 1e-9) / (2 * std::numbers::pi * square(staging.subject.half_radius));
}

void choose_colors(Staging& staging) {
  const ViewConfig& view = staging.view;
  const bool glows = view.look == Look::glow;
  const bool shows_density = staging.coloring == surface_density;
  staging.map = view.map.value_or(shows_density ? ColorMap::inferno
                                  : glows       ? ColorMap::plasma
                                                : ColorMap::viridis);
  staging.background = glows ? Color{} : view.background.value_or(Color{0x14171d});
  if (shows_density) {
    const double ordinary = staging.ordinary_light * staging.subject.mean_mass * std::exp2(-view.exposure);
    const bool logarithmic = view.logarithmic.value_or(true);
    staging.range = {logarithmic ? ordinary / 1000 : 0, ordinary * (logarithmic ? 10 : 4), logarithmic};
  }
  if (view.range) {
    const auto [low, high] = *view.range;
    staging.range = {low, high, low > 0 && view.logarithmic.value_or(high > 100 * low)};
  }
  if (staging.shows_structures()) staging.range = {-0.5, structure_colors.size() - 0.5};
}

void fill_tables(const Staging& staging, gl::Texture& palette, gl::Texture& style_table) {
  constexpr int map_colors = 256;
  std::vector<std::array<float, 4>> rows;
  const auto add = [&](Vec3d values) {
    rows.push_back({values.as<float>().x, values.as<float>().y, values.as<float>().z});
  };
  for (int index = 0; index < map_colors; ++index) {
    add(linear_light(staging.shows_structures()
                         ? structure_colors.at(index * structure_colors.size() / map_colors)
                         : map_color(staging.map, index / (map_colors - 1.0))));
  }
  add(linear_light(ink_on(staging.background)) * 0.6);
  for (const TypeStyleConfig& style : staging.styles) add(linear_light(style.color.value()));
  palette.assign({static_cast<int>(rows.size()), 1}, rows.data());
  rows.clear();
  for (const TypeStyleConfig& style : staging.styles) {
    add({style.radius.value() * staging.view.sphere_scale * staging.camera.scale, style.brightness,
         style.visible ? 1.0 : 0});
  }
  style_table.assign({static_cast<int>(rows.size()), 1}, rows.data());
}

}  // namespace

struct Renderer::Parts {
  std::string driver = reinterpret_cast<const char*>(gl::GetString(GL_RENDERER));
  ParticleBuffer particles;
  Glimpse moment;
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

void Renderer::load(const Shot& shot, const ViewConfig& view) {
  Parts& parts = *parts_;
  const Glimpse& glimpse = *shot.glimpse;
  parts.particles.load(shot);
  const bool is_whole = shot.columns.front().size() != glimpse.size();
  parts.moment = {glimpse.step, glimpse.time, glimpse.box, glimpse.origin, {}, is_whole ? 1 : glimpse.stride};
  if (const std::string before = std::exchange(parts.field, shot.field);
      !before.empty() && before != shot.field)
    parts.range = {};
  parts.range.follow(glimpse.column(shot.field), glimpse.offset_of(shot.field), view.logarithmic);
}

void Renderer::draw(const Subject& subject, const ViewConfig& view, PictureSize size) {
  Parts& parts = *parts_;
  parts.picture.resize(size);
  // Bonds name rows, which mean other particles once some have gone.
  const bool has_sticks =
      subject.shows_bonds(view) && static_cast<int64_t>(parts.particles.count()) == subject.count;
  if (has_sticks) parts.particles.load_bonds(subject.bonds);
  Staging staging{subject,
                  view,
                  parts.moment,
                  parts.particles,
                  parts.palette,
                  parts.style_table,
                  Camera(view.camera),
                  styles_of(subject, view),
                  coloring_of(view, {&parts.field, 1})};
  staging.range = parts.range;
  staging.has_sticks = has_sticks;
  staging.ordinary_light = ordinary_light_of(staging);
  choose_colors(staging);
  fill_tables(staging, parts.palette, parts.style_table);
  if (view.look == Look::glow) {
    (parts.glow ? *parts.glow : parts.glow.emplace()).draw(staging, parts.picture);
  } else {
    (parts.spheres ? *parts.spheres : parts.spheres.emplace())
        .draw(staging, view.antialias.value_or(true) ? 2 : 1, parts.picture);
  }
  const auto text_height = static_cast<float>(std::clamp(size.shorter() / 40, 11, 160));
  if (!parts.painter || parts.painter->text_height() != text_height) parts.painter.emplace(text_height);
  parts.picture.bind();
  parts.painter->paint(size, [&] { add_annotations(staging); });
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
