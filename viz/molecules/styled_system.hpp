#pragma once

#include "viz/molecules/atom_styles.hpp"
#include "viz/molecules/centering.hpp"

namespace mote {

/// All that is learnt once about a system that is drawn atom by atom, in place of type by type.
struct StyledSystem {
  /// Returns null if neither the system nor the view calls for one. Throws KeyError.
  static std::shared_ptr<const StyledSystem> of(const ViewFrame& first, const ViewConfig& view,
                                                bool is_in_angstrom, double spacing);

  bool shows_water(const ViewConfig& view) const { return view.water.value_or(!is_molecular || !has_solute); }

  ShownAtoms atoms;
  bool is_molecular = false;
  bool has_solute = false;
  std::vector<BackboneResidue> backbone;
  std::vector<AtomStyle> styles;
  std::optional<Centering> centering;
  /// Of a ball about the centre that holds the molecules that are drawn, if those do not fill the box.
  std::optional<double> solute_radius;
  std::vector<std::string> warnings;
};

}  // namespace mote
