#include "sim/keys/view_checks.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"

namespace mote {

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
  columns.emplace_back(surface_density);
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
