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

Vec3d median_position(const ViewFrame& frame) {
  Vec3d median = frame.origin;
  for (int axis = 0; axis < 3 && frame.size() > 0; ++axis) {
    const std::span<const float> column = frame.column(basic_columns.at(axis));
    std::vector<float> values(column.begin(), column.end());
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    median[axis] += *middle;
  }
  return median;
}

std::vector<TypeStyleConfig> given_styles_of(const SceneInfo& scene, const ViewConfig& view) {
  std::vector<std::string> names;
  for (const SceneInfo::Type& type : scene.types) names.push_back(type.name);
  std::vector<TypeStyleConfig> styles(names.size());
  for (const auto& [name, style] : view.types) {
    if (const std::optional<size_t> type = type_index(names, name)) styles[*type] = style;
  }
  return styles;
}

std::vector<TypeStyleConfig> styles_of(const SceneInfo& scene, const ViewConfig& view) {
  std::vector<TypeStyleConfig> styles = given_styles_of(scene, view);
  size_t present = 0;
  for (size_t type = 0; type < styles.size(); ++type) {
    styles[type].color =
        styles[type].color.value_or(type_color(view.look == Look::glow ? present : type, view.look.value()));
    const SceneInfo::Type& found = scene.types[type];
    styles[type].radius =
        styles[type].radius.value_or(scene.shows_bonds(view) ? found.ball_radius : found.radius);
    present += found.count > 0 ? 1 : 0;
  }
  return styles;
}

/// Ordinary light is half of all the light, spread over the disc that holds half of the bodies. In a box that
/// they fill, it is the mean over a face.
double ordinary_light_of(const FrameContext& context) {
  double light = 0;
  for (size_t type = 0; type < context.styles.size(); ++type) {
    if (context.styles[type].visible)
      light += context.scene.types[type].light * context.styles[type].brightness;
  }
  if (context.scene.fills_box) {
    const double width = std::cbrt(context.view_frame.box.value().volume());
    const std::optional<SliceConfig>& slice = context.view.slice;
    light *= slice ? std::min(slice->thickness.value_or(width / 2) / width, 1.0) : 1;
    return std::max(light, 1e-9) / square(width);
  }
  return std::max(light, 1e-9) / (2 * std::numbers::pi * square(context.scene.half_radius));
}

void choose_colors(FrameContext& context) {
  const ViewConfig& view = context.view;
  const bool glows = view.look == Look::glow;
  const bool shows_density = context.coloring == surface_density;
  context.map = view.map.value_or(shows_density ? ColorMap::inferno
                                  : glows       ? ColorMap::plasma
                                                : ColorMap::viridis);
  context.background = glows ? Color{} : view.background.value_or(Color{0x14171d});
  if (shows_density) {
    const double ordinary = context.ordinary_light * context.scene.mean_mass * std::exp2(-view.exposure);
    const bool logarithmic = view.logarithmic.value_or(true);
    context.range = {logarithmic ? ordinary / 1000 : 0, ordinary * (logarithmic ? 10 : 4), logarithmic};
    if (context.scene.fills_box && logarithmic) context.range = {0.15 * ordinary, 40 * ordinary, true};
  }
  if (view.range) {
    const auto [low, high] = *view.range;
    context.range = {low, high, low > 0 && view.logarithmic.value_or(high > 100 * low)};
  }
  if (context.shows_structures()) context.range = {-0.5, structure_colors.size() - 0.5};
}

void fill_tables(const FrameContext& context, gl::Texture& palette, gl::Texture& style_table) {
  std::vector<std::array<float, 4>> rows;
  const auto add = [&](Vec3d values) {
    rows.push_back({values.as<float>().x, values.as<float>().y, values.as<float>().z});
  };
  for (int index = 0; index < map_colors; ++index) {
    add(linear_light(context.shows_structures()
                         ? structure_colors.at(index * structure_colors.size() / map_colors)
                         : map_color(context.map, index / (map_colors - 1.0))));
  }
  add(linear_light(ink_on(context.background)) * 0.6);
  if (context.styled != nullptr) {
    for (const Color color : context.styled->shapes().colors) add(linear_light(color));
  } else {
    for (const TypeStyleConfig& style : context.styles) add(linear_light(style.color.value()));
  }
  palette.assign({static_cast<int>(rows.size()), 1}, rows.data());
  rows.clear();
  for (const TypeStyleConfig& style : context.styles) {
    add({style.radius.value() * context.view.sphere_scale * context.camera.scale, style.brightness,
         style.visible ? 1.0 : 0});
  }
  style_table.assign({static_cast<int>(rows.size()), 1}, rows.data());
}

}  // namespace

struct Renderer::Parts {
  std::string driver = reinterpret_cast<const char*>(gl::GetString(GL_RENDERER));
  ParticleBuffer particles;
  ViewFrame view_frame;  ///< It has columns only for a styled system.
  ShapeBuffer shapes;
  BodyPaths paths;
  Vec3d travel;  ///< By which a camera that follows has moved.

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

void Renderer::load(const RenderInput& input, const SceneInfo& scene, const ViewConfig& view) {
  Parts& parts = *parts_;
  const ViewFrame& view_frame = *input.view_frame;
  parts.particles.load(input);
  const bool is_whole = input.columns.front().size() != view_frame.size();
  const auto stride = is_whole ? 1 : view_frame.stride;
  parts.view_frame = {view_frame.step, view_frame.time, view_frame.box, view_frame.origin, {}, stride};
  // Styles belong to rows, which mean other particles once some have gone.
  if (scene.styled && !input.on_gpu && std::ssize(input.columns.front()) == scene.count) {
    for (const std::string& name : {std::string("x"), std::string("y"), std::string("z"), input.field}) {
      const std::span<const float> column = view_frame.column(name);
      parts.view_frame.columns.emplace_back(name, std::vector(column.begin(), column.end()));
    }
  }
  parts.travel = view.camera.follow.value_or(false) ? median_position(view_frame) - scene.center : Vec3d{};
  if (scene.has_paths) parts.paths.take(view_frame, scene, view);
  if (const std::string before = std::exchange(parts.field, input.field);
      !before.empty() && before != input.field)
    parts.range = {};
  parts.range.follow(view_frame.column(input.field), view_frame.offset_of(input.field), view.logarithmic);
}

void Renderer::draw(const SceneInfo& scene, const ViewConfig& view, PictureSize size) {
  Parts& parts = *parts_;
  parts.picture.resize(size);
  // Bonds name rows, which mean other particles once some have gone.
  const bool has_sticks =
      scene.shows_bonds(view) && static_cast<int64_t>(parts.particles.count()) == scene.count;
  if (has_sticks) parts.particles.load_bonds(scene.bonds);
  CameraConfig camera = view.camera;
  camera.center = camera.center.value() + parts.travel;
  FrameContext context{scene,
                       view,
                       parts.view_frame,
                       parts.particles,
                       parts.palette,
                       parts.style_table,
                       Camera(camera),
                       styles_of(scene, view),
                       coloring_of(view, {&parts.field, 1})};
  context.range = parts.range;
  context.has_sticks = has_sticks;
  context.ordinary_light = ordinary_light_of(context);
  context.shows_field =
      context.coloring == surface_density || (context.coloring == parts.field && parts.field != "type");
  choose_colors(context);
  if (scene.styled && view.look == Look::spheres && !parts.view_frame.columns.empty()) {
    parts.shapes.load(shapes_of(scene, view, given_styles_of(scene, view), parts.view_frame, context.coloring,
                                context.range));
    context.styled = &parts.shapes;
    context.has_sticks = !parts.shapes.shapes().sticks.empty();
  }
  fill_tables(context, parts.palette, parts.style_table);
  if (view.look == Look::glow) {
    (parts.glow ? *parts.glow : parts.glow.emplace()).draw(context, parts.picture);
  } else {
    (parts.spheres ? *parts.spheres : parts.spheres.emplace())
        .draw(context, view.antialias.value_or(true) ? 2 : 1, parts.picture);
  }
  const auto text_height = static_cast<float>(std::clamp(size.shorter() / 40, 11, 160));
  if (!parts.painter || parts.painter->text_height() != text_height) parts.painter.emplace(text_height);
  parts.picture.bind();
  parts.painter->paint(size, [&] { add_annotations(context, parts.paths); });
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

std::string Renderer::describe() const {
  return parts_->driver + (came_by_interop() ? ", through CUDA-OpenGL interop" : "");
}

bool Renderer::is_software() const { return parts_->driver.find("pipe") != std::string::npos; }

}  // namespace mote
