#pragma once

#include "viz/molecules/shown_atoms.hpp"

namespace mote {

/// An atom that the residue lacks is -1.
struct BackboneResidue {
  int32_t guide = -1;  ///< The ribbon follows this atom: CA, Martini's BB, or a nucleotide's C4'.
  int32_t n = -1, c = -1, o = -1;
  int32_t chain = 0;  ///< Residues of one unbroken chain are consecutive.
  bool is_proline = false, is_nucleotide = false;

  bool has_peptide_atoms() const { return n >= 0 && c >= 0 && o >= 0; }
};

/// Lists the residues of proteins and nucleic acids. Lengths must be in angstrom.
std::vector<BackboneResidue> find_backbone(const ShownAtoms& atoms);

/// Calls visit(first, end) for the residues of each chain.
template <class Visit>
void for_each_chain(std::span<const BackboneResidue> backbone, const Visit& visit) {
  for (size_t first = 0, end = 0; first < backbone.size(); first = end) {
    while (end < backbone.size() && backbone[end].chain == backbone[first].chain) ++end;
    visit(first, end);
  }
}

}  // namespace mote
