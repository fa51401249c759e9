// What the viewer makes of a frame's names: each atom's residue, element and bonds, and its part in the
// system.
#pragma once

#include "sim/view/view_frame.hpp"

namespace mote {

enum class AtomRole : uint8_t { biopolymer, other_solute, water, ion, virtual_site };

struct ShownAtoms {
  /// `spacing` is the typical distance to an atom's nearest neighbour.
  ShownAtoms(const ViewFrame& first, bool is_in_angstrom, double spacing);

  int32_t size() const { return system.size(); }
  bool has(AtomRole role) const { return std::ranges::find(roles, role) != roles.end(); }
  bool is_solute(int32_t atom) const { return roles[atom] <= AtomRole::other_solute; }
  bool is_element(int32_t atom, std::string_view symbol) const {
    return system.names.element[atom] == packed_name(symbol);
  }

  /// Its names are complete, and its positions are the first frame's.
  System system;
  std::vector<int32_t> residue_starts;  ///< Each residue's first atom, and then the number of atoms.
  std::vector<AtomRole> roles;
  bool has_elements = false;  ///< Otherwise the particles are beads, or their lengths are not in angstrom.
};

/// Returns the positions relative to the frame's origin.
std::vector<Vec3d> positions_in(const ViewFrame& frame);

/// Whether the residues' names alone show a molecule that is not water.
bool names_a_solute(const AtomNames& names);

}  // namespace mote
