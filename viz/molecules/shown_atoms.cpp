#include "viz/molecules/shown_atoms.hpp"

#include "sim/base/elements.hpp"
#include "sim/molecules/residues.hpp"
#include "viz/molecules/guessed_bonds.hpp"

namespace mote {
namespace {

/// An atom whose number is zero is in no residue, and so stands alone.
std::vector<int32_t> starts_of_runs(std::span<const int64_t> numbers, size_t count) {
  std::vector<int32_t> starts = indices_where(count, [&](int32_t atom) {
    return atom == 0 || numbers.empty() || numbers[atom] == 0 || numbers[atom] != numbers[atom - 1];
  });
  starts.push_back(static_cast<int32_t>(count));
  return starts;
}

bool is_water_by_name(const AtomNames& names, int32_t first, int32_t size) {
  constexpr int32_t most_sites = 6;
  const std::string residue = AtomNames::text(names.residue, first, "");
  const bool is_martini_water = size <= 3 && (residue == "W" || residue == "WF" || residue == "PW" ||
                                              residue == "SW" || residue == "TW");
  return is_water_residue(residue) || is_martini_water ||
         (size <= most_sites && AtomNames::text(names.atom, first, "").starts_with("OW"));
}

AtomRole role_of_residue(const AtomNames& names, int32_t first, int32_t size) {
  if (is_water_by_name(names, first, size)) return AtomRole::water;
  const std::string residue = AtomNames::text(names.residue, first, "");
  if (is_protein_residue(residue) || (size > 1 && is_nucleic_residue(residue))) return AtomRole::biopolymer;
  return size == 1 ? AtomRole::ion : AtomRole::other_solute;
}

System system_of(const ViewFrame& frame) {
  System system;
  system.type_names = frame.type_names;
  system.id = frame.id;
  if (system.id.empty())
    system.id = mapped(frame.column("id"), [](float id) { return int64_t{std::llround(id)}; });
  for (size_t row = system.id.size(); row < frame.size(); ++row)
    system.id.push_back(static_cast<int64_t>(row) + 1);
  system.type = mapped(frame.column("type"), [&](float type) {
    return std::clamp(static_cast<int32_t>(type), 0, static_cast<int32_t>(frame.type_names.size()) - 1);
  });
  system.mass = mapped(frame.column("mass"), [](float mass) { return double{mass}; });
  system.has_box = frame.box.has_value();
  system.state.box = frame.box.value_or(Box{});
  for (const Vec3d position : positions_in(frame)) system.state.position.push_back(frame.origin + position);
  system.molecule = frame.molecule;
  system.names = frame.names;
  system.topology.bonds.members = frame.bonds;
  system.topology.bonds.type.resize(frame.bonds.size() / 2);
  return system;
}

/// A lone atom goes by its symbol, and any other by its first letter, so that CA is calcium only in an ion.
int64_t element_from_name(const std::string& name, bool is_alone) {
  const std::string letters = name.substr(std::min(name.find_first_not_of("0123456789"), name.size()));
  if (is_alone)
    return packed_name(element_in_any_case(letters.substr(0, letters.find_first_of("+-0123456789")))
                           .value_or(Element{})
                           .symbol);
  return letters.find_first_of("CHNOPSF") == 0 ? packed_name(letters.substr(0, 1)) : 0;
}

}  // namespace

ShownAtoms::ShownAtoms(const ViewFrame& first, bool is_in_angstrom, double spacing)
    : system(system_of(first)),
      residue_starts(starts_of_runs(
          first.names.residue_number.empty() ? first.molecule : first.names.residue_number, first.size())) {
  AtomNames& names = system.names;
  names = completed_names(system);
  std::vector<bool> is_bonded(size());
  for (const int32_t atom : first.bonds) is_bonded[atom] = true;
  for (size_t residue = 0; residue + 1 < residue_starts.size(); ++residue) {
    const int32_t start = residue_starts[residue];
    const int32_t count = residue_starts[residue + 1] - start;
    const AtomRole role = role_of_residue(names, start, count);
    for (int32_t atom = start; atom < start + count; ++atom) {
      roles.push_back(role == AtomRole::ion && is_bonded[atom] ? AtomRole::other_solute : role);
      // A frame's mass is 1 where its file has none, which would pass for hydrogen.
      const bool is_stated = !first.names.element.empty() && first.names.element[atom] != 0;
      if (!is_stated && (system.mass[atom] == 1 || (names.element[atom] == 0 && system.mass[atom] > 0)))
        names.element[atom] = element_from_name(AtomNames::text(names.atom, atom, ""), count == 1);
    }
  }
  // No molecule's atoms are as far apart as the beads of a coarse-grained model.
  constexpr double closest_beads = 2.2;
  has_elements = is_in_angstrom &&
                 (spacing < closest_beads || !(has(AtomRole::biopolymer) || has(AtomRole::other_solute)));
  if (!has_elements) return;
  for (int32_t atom = 0; atom < size(); ++atom) {
    if (system.mass[atom] == 0) roles[atom] = AtomRole::virtual_site;
  }
  if (!first.bonds.empty() || first.names.residue_number.empty()) return;
  system.topology.bonds.members = guessed_bonds(system, residue_starts);
  system.topology.bonds.type.resize(system.topology.bonds.members.size() / 2);
}

std::vector<Vec3d> positions_in(const ViewFrame& frame) {
  std::vector<Vec3d> positions(frame.size());
  for (int axis = 0; axis < 3; ++axis) {
    const std::span<const float> column = frame.column(basic_columns.at(axis));
    for (size_t row = 0; row < column.size(); ++row) positions[row][axis] = column[row];
  }
  return positions;
}

bool names_a_solute(const AtomNames& names) {
  if (names.residue.empty()) return false;
  const std::vector<int32_t> starts = starts_of_runs(names.residue_number, names.residue.size());
  bool has_water = false;
  bool has_nameless = false;
  for (size_t residue = 0; residue + 1 < starts.size(); ++residue) {
    const AtomRole role = role_of_residue(names, starts[residue], starts[residue + 1] - starts[residue]);
    has_water |= role == AtomRole::water;
    if (role > AtomRole::other_solute || names.residue[starts[residue]] == 0) continue;
    // Mote writes MOL for any molecule that has no name, and that may be water.
    if (names.residue[starts[residue]] != packed_name("MOL")) return true;
    has_nameless = true;
  }
  return has_water && has_nameless;
}

}  // namespace mote
