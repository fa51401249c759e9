#include "viz/render/legend.hpp"

#include <fmt/format.h>

#include "sim/base/ticks.hpp"
#include "sim/observables/common/column_units.hpp"
#include "viz/render/painter.hpp"

namespace mote {
namespace {

/// Lengths in here are in heights of a line of text.
class Annotations {
 public:
  explicit Annotations(const FrameContext& context)
      : context_(context),
        width_(ImGui::GetIO().DisplaySize.x / em_),
        height_(ImGui::GetIO().DisplaySize.y / em_) {}

  void add_box() {
    const double unit = std::min(width_, height_) / 2;
    for (const auto& [from, to] : context_.camera.visible_edges(context_.view_frame.box.value())) {
      line(width_ / 2 + from.x * unit, height_ / 2 - from.y * unit, width_ / 2 + to.x * unit,
           height_ / 2 - to.y * unit, paint_of(ink_, 90));
    }
  }

  /// A line that fades grows fainter towards its first point.
  void add_paths(std::span<const BodyPaths::Line> lines, bool fades) {
    const double unit = std::min(width_, height_) / 2;
    for (const auto& [type, points] : lines) {
      const TypeStyleConfig& style = context_.styles[std::min<size_t>(type, context_.styles.size() - 1)];
      std::optional<Vec3d> from;
      for (size_t k = 0; k < points.size() && style.visible; ++k) {
        const Vec3d seen = context_.camera.to_view(points[k]);
        const double divisor = context_.camera.divisor_at(seen.z);
        const Vec3d to{width_ / 2 + seen.x / divisor * unit, height_ / 2 - seen.y / divisor * unit, 0};
        const bool is_shown = divisor > 0.02 && norm(to) < 1e4;
        const auto opacity = static_cast<uint32_t>(fades ? 230 * k / points.size() : 120);
        if (from && is_shown) line(from->x, from->y, to.x, to.y, paint_of(style.color.value(), opacity));
        from = is_shown ? std::optional(to) : std::nullopt;
      }
    }
  }

  void add_time() {
    const ViewFrame& view_frame = context_.view_frame;
    if (const std::optional<Background>& background = context_.scene.background;
        background && view_frame.time) {
      text(margin, margin, fmt::format("z = {:.2f}", background->redshift_at(*view_frame.time)));
    } else if (view_frame.time) {
      const bool in_myr = context_.scene.units == UnitSystem::galactic;
      const double myr = si::parsec / (1e6 * si::year);
      text(margin, margin,
           in_myr ? fmt::format("t = {:.4g} Myr", *view_frame.time * myr)
                  : fmt::format("t = {:.6g}{}", *view_frame.time, unit("time")));
    }
    if (view_frame.step)
      text(margin, margin + (view_frame.time ? 1.25 : 0), fmt::format("step {}", *view_frame.step), 0, 150);
  }

  void add_scale() {
    const std::optional<Background>& background = context_.scene.background;
    const double cosmic_unit = background ? background->length_unit() : 1;
    const double per_length = cosmic_unit * context_.camera.scale * std::min(width_, height_) / 2;
    const double length = round_step(8 / per_length);
    const double right = width_ - margin;
    const double bottom = height_ - margin;
    canvas_.AddRectFilled(at(right - length * per_length, bottom - 0.13), at(right, bottom), paint_of(ink_));
    text(right - length * per_length / 2, bottom - 1.4,
         fmt::format("{:g}{}", length, cosmic_unit != 1 ? " Mpc/h" : unit("length")), 0.5);
  }

  void add_axes() {
    const double x = margin + 1.9;
    const double y = height_ - margin - 1.9;
    for (int axis = 0; axis < 3; ++axis) {
      const double right = context_.camera.right[axis];
      const double down = -context_.camera.up[axis];
      if (std::hypot(right, down) < 0.2) continue;
      const double reach = 1.5 + 0.6 / std::hypot(right, down);
      line(x, y, x + 1.5 * right, y + 1.5 * down, paint_of(ink_, 170));
      text(x + reach * right, y + reach * down - 0.55, {"xyz"[axis]}, 0.5, 170);
    }
  }

  void add_types() {
    if (context_.styles.size() == 1 && context_.scene.types.front().name == "1") return;
    Named<Color> entries;
    for (size_t type = 0; type < context_.styles.size(); ++type) {
      if (context_.scene.types[type].count > 0 && context_.styles[type].visible)
        entries.emplace_back(type_label(type), context_.styles[type].color.value());
    }
    add_swatches(entries);
  }

  void add_swatches(const Named<Color>& entries) {
    constexpr size_t most_listed = 16;
    const auto listed = std::span(entries).first(std::min(entries.size(), most_listed));
    double widest = 0;
    for (const auto& [label, color] : listed) widest = std::max(widest, width_of(label));
    double y = margin;
    for (const auto& [label, color] : listed) {
      swatch(width_ - margin - widest, y, color, label);
      y += 1.3;
    }
    if (entries.size() > most_listed)
      text(width_ - margin, y, fmt::format("and {} more", entries.size() - most_listed), 1);
  }

  void add_structures() {
    const double left = width_ - margin - width_of(local_structure_names.back());
    double y = margin;
    for (size_t code = 0; code < structure_colors.size(); ++code) {
      swatch(left, y, structure_colors.at(code), local_structure_names.at(code));
      y += 1.3;
    }
  }

  void add_color_bar() {
    constexpr int bands = 32;
    const double right = width_ - margin;
    const double top = margin + 1.9;
    const double length = std::min(12.0, height_ / 2);
    const std::string label = legible(label_of(context_.coloring, context_.scene.units));
    text(right, margin, label.substr(0, label.find(" (N-body")), 1);
    for (int band = 0; band < bands; ++band) {
      const ImU32 above = paint_of(map_color(context_.map, 1 - 1.0 * band / bands));
      const ImU32 below = paint_of(map_color(context_.map, 1 - (band + 1.0) / bands));
      canvas_.AddRectFilledMultiColor(at(right - 0.8, top + length * band / bands),
                                      at(right, top + length * (band + 1) / bands), above, above, below,
                                      below);
    }
    for (const Tick& tick :
         ticks_between(context_.range.low, context_.range.high, 5, context_.range.logarithmic)) {
      const double y = top + length * (1 - context_.range.place_of(tick.value));
      line(right - 1.1, y, right - 0.8, y, paint_of(ink_));
      text(right - 1.35, y - 0.52, tick.label, 1);
    }
  }

 private:
  static constexpr double margin = 1.1;

  ImVec2 at(double x, double y) const { return {static_cast<float>(x * em_), static_cast<float>(y * em_)}; }
  double width_of(const std::string& words) const { return ImGui::CalcTextSize(words.c_str()).x / em_; }
  void line(double x0, double y0, double x1, double y1, ImU32 paint) {
    canvas_.AddLine(at(x0, y0), at(x1, y1), paint, std::max(1.0F, em_ / 16));
  }

  /// `align` is the fraction of the text that lies left of x. An edge in the background's colour keeps it
  /// readable.
  void text(double x, double y, const std::string& words, double align = 0, uint32_t opacity = 255) {
    x -= align * width_of(words);
    for (const int corner : {0, 1, 2, 3}) {
      canvas_.AddText(at(x + ((corner & 1) - 0.5) / 8, y + ((corner >> 1) - 0.5) / 8),
                      paint_of(context_.background, 130), words.c_str());
    }
    canvas_.AddText(at(x, y), paint_of(ink_, opacity), words.c_str());
  }

  void swatch(double x, double y, Color color, const std::string& label) {
    canvas_.AddCircleFilled(at(x - 0.8, y + 0.52), 0.38F * em_, paint_of(color), 24);
    text(x, y, label);
  }

  std::string unit(const char* quantity) const {
    const std::optional<UnitSystem> units = context_.scene.units;
    return units && units != UnitSystem::nbody ? " " + legible(unit_of(quantity, *units)) : "";
  }

  std::string type_label(size_t type) const {
    const std::string& name = context_.scene.types[type].name;
    constexpr size_t longest = 28;
    if (name.size() > longest) return name.substr(0, longest - 3) + "...";
    return name == std::to_string(type + 1) ? "type " + name : name;
  }

  const FrameContext& context_;
  ImDrawList& canvas_ = *ImGui::GetBackgroundDrawList();
  float em_ = ImGui::GetFontSize();
  Color ink_ = ink_on(context_.background);
  double width_, height_;
};

}  // namespace

void add_annotations(const FrameContext& context, const BodyPaths& paths) {
  Annotations annotations(context);
  if (context.view.orbits.value_or(false)) annotations.add_paths(paths.orbits(), false);
  annotations.add_paths(paths.trails(), true);
  if (context.view.look == Look::glow && context.shows_box()) annotations.add_box();
  if (!context.view.legend) return;
  annotations.add_time();
  annotations.add_scale();
  annotations.add_axes();
  if (!context.shows_field && context.styled != nullptr) {
    annotations.add_swatches(context.styled->shapes().legend);
  } else if (!context.shows_field) {
    annotations.add_types();
  } else if (context.shows_structures()) {
    annotations.add_structures();
  } else {
    annotations.add_color_bar();
  }
}

}  // namespace mote
