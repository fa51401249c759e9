#include "sim/molecules/residues.hpp"
#include <map>
#include "sim/base/elements.hpp"
#include "sim/model/hydrogens.hpp"
#include "sim/molecules/whole_molecules.hpp"

namespace mote {

namespace {

bool is_among(std::string_view name, std::string_view words) {
  return !name.empty() && words.find(" " + std::string(name) + " ") != std::string_view::npos;
}

int64_t element_of_mass(double mass) {
  return packed_name(element_weighing(mass).value_or(Element{}).symbol);
}

void complete_elements(const System& system, const Hydrogens& hydrogens, std::vector<int64_t>& elements) {
  const double hydrogen_mass = element_named("H").value().mass;
  for (const HydrogenGroup& group : hydrogens.hydrogen_groups()) {
    double mass = system.mass[group.parent()];
    for (const Hydrogen& hydrogen : group.hydrogens) {
      mass += system.mass[hydrogen.tag] - hydrogen_mass;
      if (elements[hydrogen.tag] == 0) elements[hydrogen.tag] = packed_name("H");
    }
    if (elements[group.parent()] == 0) elements[group.parent()] = element_of_mass(mass);
  }
  std::map<double, int64_t> known;
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    if (elements[tag] != 0) continue;
    const auto [entry, is_new] = known.try_emplace(system.mass[tag]);
    if (is_new) entry->second = element_of_mass(system.mass[tag]);
    elements[tag] = entry->second;
  }
}

/// Some programs drop an atom whose name is not the only one in its residue.
void name_hydrogens_of_water(const Hydrogens& hydrogens, std::vector<int64_t>& names) {
  for (const HydrogenGroup& group : hydrogens.hydrogen_groups()) {
    for (size_t k = 0; k < 2 && group.is_water; ++k) {
      if (int64_t& name = names[group.hydrogens[k].tag]; name == 0)
        name = packed_name(k == 0 ? "HW1" : "HW2");
    }
  }
}

}  // namespace

bool is_protein_residue(std::string_view name) {
  constexpr std::string_view standard =
      " ALA ARG ASN ASP CYS CYX GLN GLU GLY HID HIE HIP ILE LEU LYS MET PHE PRO SER THR TRP TYR VAL ";
  // AMBER's terminal residues have N or C in front.
  return is_among(name.size() == 4 && name.find_first_of("NC") == 0 ? name.substr(1) : name, standard) ||
         is_among(name,
                  " ACE ALAD ARGN ASF ASH ASN1 ASPH CASF CME CYM CYS1 CYS2 CYSH DAB GLH GLUH HIS HIS1 HIS2 "
                  "HISA HISB HISD "
                  "HISE HISH HSD HSE HSP HYP LYN LYSH MSE NME ORN PGLU QLN ");
}

bool is_nucleic_residue(std::string_view name) {
  if (name.size() == 3 && (name.back() == '3' || name.back() == '5')) name.remove_suffix(1);
  return is_among(name, " A C G T U DA DC DG DT RA RC RG RU ADE CYT GUA THY URA ");
}

bool is_water_residue(std::string_view name) {
  return is_among(name, " H2O HHO HOH OH2 OHH SOL T3P T4P T5P TIP TIP2 TIP3 TIP4 TIP5 WAT ");
}

AtomNames completed_names(const System& system) {
  AtomNames names = system.names;
  for (std::vector<int64_t>* array : {&names.atom, &names.residue, &names.element})
    array->resize(system.size());
  const Hydrogens hydrogens(system);
  complete_elements(system, hydrogens, names.element);
  if (system.has_force_field) name_hydrogens_of_water(hydrogens, names.atom);
  std::vector<bool> is_water(system.size());
  for (const HydrogenGroup& group : hydrogens.hydrogen_groups()) is_water[group.parent()] = group.is_water;
  const WholeMolecules molecules(system.topology, system.size());
  const std::vector<int64_t> type_names =
      mapped(system.type_names, [](const std::string& name) { return packed_name(name); });
  for (size_t molecule = 0; molecule < molecules.size(); ++molecule) {
    const std::span<const int32_t> tags = molecules[molecule];
    const bool has_water = std::ranges::any_of(tags, [&](int32_t tag) { return is_water[tag]; });
    for (const int32_t tag : tags) {
      if (names.atom[tag] == 0) names.atom[tag] = type_names[system.type[tag]];
      if (names.residue[tag] == 0)
        names.residue[tag] = tags.size() == 1 ? names.atom[tag] : packed_name(has_water ? "SOL" : "MOL");
    }
  }
  return names;
}

}  // namespace mote
