#include "viz/molecules/backbone.hpp"

namespace mote {

static BackboneResidue backbone_atoms_of(const ShownAtoms& atoms, int32_t first, int32_t end) {
  const AtomNames& names = atoms.system.names;
  const auto find = [&](std::initializer_list<std::string_view> wanted) {
    for (const std::string_view name : wanted) {
      for (int32_t atom = first; atom < end; ++atom) {
        if (names.atom[atom] == packed_name(name)) return atom;
      }
    }
    return -1;
  };
  BackboneResidue residue{find({"CA", "BB"}), find({"N"}), find({"C"}), find({"O", "OT1", "OC1", "O1"})};
  residue.is_proline = AtomNames::text(names.residue, first, "").ends_with("PRO");
  // A modified amino acid has a name of its own, but the usual backbone.
  if (atoms.roles[first] != AtomRole::biopolymer)
    return residue.has_peptide_atoms() ? residue : BackboneResidue{};
  return residue.guide >= 0 ? residue
                            : BackboneResidue{.guide = find({"C4'", "C4*", "BB1"}), .is_nucleotide = true};
}

std::vector<BackboneResidue> find_backbone(const ShownAtoms& atoms) {
  const State& state = atoms.system.state;
  const std::vector<int64_t>& chain_names = atoms.system.names.chain;
  const auto are_within = [&](int32_t a, int32_t b, double reach) {
    return norm(state.box.shortest(state.position[a] - state.position[b])) < reach;
  };
  const auto follows = [&](const BackboneResidue& last, const BackboneResidue& next) {
    if (last.is_nucleotide != next.is_nucleotide) return false;
    if (last.c >= 0 && next.n >= 0) return are_within(last.c, next.n, 2.0);
    return (chain_names.empty() || chain_names[last.guide] == chain_names[next.guide]) &&
           are_within(last.guide, next.guide, next.is_nucleotide ? 8.0 : 4.6);
  };
  std::vector<BackboneResidue> backbone;
  for (size_t index = 0; index + 1 < atoms.residue_starts.size(); ++index) {
    if (!atoms.is_solute(atoms.residue_starts[index])) continue;
    BackboneResidue residue =
        backbone_atoms_of(atoms, atoms.residue_starts[index], atoms.residue_starts[index + 1]);
    if (residue.guide < 0) continue;
    if (!backbone.empty())
      residue.chain = backbone.back().chain + (follows(backbone.back(), residue) ? 0 : 1);
    backbone.push_back(residue);
  }
  return backbone;
}

}  // namespace mote
