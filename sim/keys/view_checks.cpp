#include "sim/keys/view_checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/keys/codecs.hpp"

namespace mote {

std::optional<ColorScheme> color_scheme_named(std::string_view name) {
  for (size_t index = 0; index < color_scheme_names.size(); ++index) {
    if (same_name(name, color_scheme_names.at(index))) return static_cast<ColorScheme>(index);
  }
  return std::nullopt;
}

Color color_named(const std::string& text) {
  DeckReader reader(UnitSystem::lj, {});
  Color color;
  Codec<Color>::read(Document::text(text), {}, reader, color);
  return color;
}

static void check_styles(const std::vector<SelectionStyleConfig>& styles) {
  for (size_t index = 0; index < styles.size(); ++index) {
    const SelectionStyleConfig& style = styles[index];
    const std::string key = fmt::format("view.styles.{}", index);
    if (!style.draw && !style.color && !style.radius)
      throw KeyError(key, "a style needs draw, color or radius");
    if (!style.color || color_scheme_named(*style.color)) continue;
    try {
      color_named(*style.color);
    } catch (const InputError& error) {
      throw KeyError(key + ".color", fmt::format("{}; it may also be one of {}", error.what(),
                                                 fmt::join(color_scheme_names, ", ")));
    }
  }
}

std::optional<size_t> type_index(std::span<const std::string> type_names, std::string_view text) {
  const auto named = std::ranges::find(type_names, text);
  if (named != type_names.end()) return named - type_names.begin();
  for (size_t index = 0; index < type_names.size(); ++index) {
    if (text == std::to_string(index + 1) || same_name(text, type_names[index])) return index;
  }
  return std::nullopt;
}

void check_view(const ViewConfig& view, std::span<const std::string> type_names,
                std::vector<std::string> columns) {
  for (const auto& [name, style] : view.types) {
    if (!type_index(type_names, name)) {
      throw KeyError("view.types." + name, "there is no such type; " + suggestion(name, type_names));
    }
  }
  check_styles(view.styles);
  columns.emplace_back(surface_density);
  columns.insert(columns.end(), color_scheme_names.begin() + 1, color_scheme_names.end());
  const std::string color = view.color.value_or("type");
  if (std::ranges::none_of(columns, [&](const auto& name) { return same_name(name, color); })) {
    throw KeyError("view.color", "there is no field '" + color + "'; " + suggestion(color, columns));
  }
  if (same_name(color, surface_density) && view.look == Look::spheres) {
    throw KeyError("view.color", "only the glow shows surface density");
  }
  if (view.range && !((*view.range)[0] < (*view.range)[1])) {
    throw KeyError("view.range", "the first value must be below the second");
  }
  if (view.range && (*view.range)[0] <= 0 && view.logarithmic.value_or(false)) {
    throw KeyError("view.range", "a logarithmic map needs a range above zero");
  }
  if (view.slice && !std::isnormal(norm(view.slice->normal))) {
    throw KeyError("view.slice.normal", "this has no direction");
  }
}

}  // namespace mote
