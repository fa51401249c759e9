#include "viz/molecules/atom_styles.hpp"

namespace mote {
namespace {

/// Beyond this many atoms, hydrogens and balls only clutter the picture.
constexpr int64_t most_in_detail = 300;

void style_solute(const ShownAtoms& atoms, AtomRole role, std::span<AtomStyle> styles) {
  const bool is_crowded = std::ranges::count(atoms.roles, role) > most_in_detail;
  const bool has_balls = role == AtomRole::other_solute && !is_crowded;
  for (int32_t atom = 0; atom < atoms.size(); ++atom) {
    if (atoms.roles[atom] != role) continue;
    styles[atom].draw = has_balls ? Representation::ball_and_stick : Representation::sticks;
    if (!atoms.has_elements || !is_crowded) continue;
    if (role == AtomRole::other_solute) styles[atom].has_thick_sticks = true;
    if (atoms.is_element(atom, "H")) styles[atom].draw = Representation::hidden;
    // Phosphorus marks the two faces of a membrane.
    if (role == AtomRole::other_solute && atoms.is_element(atom, "P"))
      styles[atom].draw = Representation::spheres;
  }
}

/// A peptide keeps its sticks beside the ribbon, and so do nucleotides, whose bases the ribbon does not show.
void style_chain(const ShownAtoms& atoms, std::span<const BackboneResidue> chain, bool is_peptide,
                 std::span<AtomStyle> styles) {
  constexpr size_t fewest_for_ribbon = 4;
  if (chain.size() < fewest_for_ribbon) return;
  for (const BackboneResidue& residue : chain) styles[residue.guide].has_ribbon = true;
  if (chain.front().is_nucleotide) return;
  if (is_peptide) {
    for (const BackboneResidue& residue : chain) styles[residue.guide].has_slim_ribbon = true;
    return;
  }
  const std::vector<int32_t>& starts = atoms.residue_starts;
  auto first = std::ranges::upper_bound(starts, chain.front().guide) - 1;
  auto end = std::ranges::upper_bound(starts, chain.back().guide);
  const std::vector<int64_t>& residues = atoms.system.names.residue;
  if (first != starts.begin() && residues[first[-1]] == packed_name("ACE")) --first;
  if (*end < atoms.size() && residues[*end] == packed_name("NME")) ++end;
  for (int32_t atom = *first; atom < *end; ++atom) styles[atom].draw = Representation::hidden;
}

}  // namespace

std::vector<AtomStyle> default_styles(const ShownAtoms& atoms, std::span<const BackboneResidue> backbone,
                                      bool is_molecular) {
  const bool has_bonds = atoms.system.topology.bonds.size() > 0;
  std::vector<AtomStyle> styles(atoms.size(),
                                {has_bonds ? Representation::ball_and_stick : Representation::spheres});
  for (int32_t atom = 0; atom < atoms.size(); ++atom) {
    styles[atom].obeys_water_key = atoms.roles[atom] == AtomRole::water;
    if (is_molecular && atoms.roles[atom] == AtomRole::water && atoms.has_elements)
      styles[atom].draw = Representation::sticks;
  }
  if (!is_molecular) return styles;
  if (has_bonds) {
    for (const AtomRole role : {AtomRole::biopolymer, AtomRole::other_solute})
      style_solute(atoms, role, styles);
  }
  constexpr size_t longest_peptide = 25;
  const bool is_peptide = backbone.size() <= longest_peptide;
  for_each_chain(backbone, [&](size_t first, size_t end) {
    style_chain(atoms, backbone.subspan(first, end - first), is_peptide, styles);
  });
  return styles;
}

void apply_style(const SelectionStyleConfig& style, const std::vector<bool>& is_selected,
                 std::span<AtomStyle> styles) {
  StyleColor color;
  if (const std::optional<ColorScheme> scheme = color_scheme_named(style.color.value_or(""))) {
    color = *scheme;
  } else if (style.color) {
    color = color_named(*style.color);
  }
  const bool is_ribbon = style.draw == Representation::ribbon;
  for (size_t atom = 0; atom < styles.size(); ++atom) {
    if (!is_selected[atom]) continue;
    AtomStyle& own = styles[atom];
    if (style.draw) {
      own.draw = is_ribbon ? Representation::hidden : *style.draw;
      own.obeys_water_key = false;
      own.has_thick_sticks = false;
      own.radius.reset();
      if (is_ribbon) own.has_slim_ribbon = false;
      if (own.draw == Representation::hidden || own.draw == Representation::spheres)
        own.has_ribbon = is_ribbon;
    }
    if (style.color && !is_ribbon) own.color = color;
    if (style.color && (is_ribbon || !style.draw)) own.ribbon_color = color;
    if (style.radius) (is_ribbon ? own.ribbon_radius : own.radius) = static_cast<float>(*style.radius);
  }
}

}  // namespace mote
