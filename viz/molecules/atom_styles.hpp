// How each atom is drawn: the defaults for its role, and then the view's `styles`.
#pragma once

#include <variant>

#include "sim/keys/view_checks.hpp"
#include "viz/molecules/backbone.hpp"

namespace mote {

/// With neither alternative, the view's own `color` applies.
using StyleColor = std::variant<std::monostate, ColorScheme, Color>;

struct AtomStyle {
  Representation draw = Representation::spheres;  ///< This is never the ribbon.
  bool obeys_water_key = false;
  bool has_ribbon = false;  ///< The ribbon's members count only for a residue's guide atom.
  bool has_thick_sticks = false, has_slim_ribbon = false;
  StyleColor color, ribbon_color;
  std::optional<float> radius, ribbon_radius;
};

std::vector<AtomStyle> default_styles(const ShownAtoms& atoms, std::span<const BackboneResidue> backbone,
                                      bool is_molecular);

void apply_style(const SelectionStyleConfig& style, const std::vector<bool>& is_selected,
                 std::span<AtomStyle> styles);

}  // namespace mote
