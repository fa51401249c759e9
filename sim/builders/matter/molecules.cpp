
#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "sim/builders/matter/molecule_filler.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/builders/parts/joining.hpp"
#include "sim/builders/parts/periodic_bonds.hpp"
#include "sim/builders/parts/room.hpp"
#include "sim/model/hydrogens.hpp"
#include "sim/structure/reordering.hpp"
#include "sim/structure/type_table.hpp"
#include "sim/structure/water_models.hpp"

namespace mote {
namespace {

constexpr Vec3<Boundary> all_periodic{Boundary::periodic, Boundary::periodic, Boundary::periodic};

/// All of a part's atoms, with what the deck says of their types.
struct Atoms {
  void add(const Structure& part, const TypeTable& types) {
    std::vector<AtomSphere> own;
    std::vector<double> masses;
    std::vector<double> charges;
    for (size_t i = 0; i < part.size(); ++i) {
      const TypeLabel label = part.label.empty() ? TypeLabel{1} : part.labels[part.label[i]];
      const TypeConfig declared = types.declared(label);
      const std::optional<double> weight = part.mass_of(i, declared.mass);
      if (!weight) refuse_massless_type(label.name_or_number());
      own.push_back({part.position[i], *weight <= heaviest_hydrogen ? hydrogen_radius : heavy_radius});
      masses.push_back(*weight);
      charges.push_back(part.charge_of(i, declared.charge));
    }
    std::ranges::copy(part.id_range.allgatherv(std::move(own)), std::back_inserter(spheres));
    mass += part.id_range.allreduce_exact_sum(masses);
    charge += part.id_range.allreduce_exact_sum(charges);
  }

  /// The lowest and the highest corner.
  std::pair<Vec3d, Vec3d> bounds() const {
    std::pair corners(spheres.front().at, spheres.front().at);
    for (const AtomSphere& atom : spheres)
      corners = {lower(corners.first, atom.at), upper(corners.second, atom.at)};
    return corners;
  }

  std::vector<AtomSphere> spheres;
  double mass = 0, charge = 0;
};

void leave_box(Structure& part) {
  if (!part.box) return;
  if (!part.knows_boundaries) part.box->boundary = all_periodic;
  apply_images(part, *part.box);
  make_molecules_whole(part);
  part.image.clear();
  part.box.reset();
}

/// `number` is that of the next molecule.
void append_copies(const Structure& molecule, std::span<const Placement> placements, int64_t& number,
                   Structure& part) {
  const auto first_label = static_cast<int32_t>(part.labels.size());
  const auto append = [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); };
  append(part.labels, molecule.labels);
  append(part.pair_coefficients.rows, molecule.pair_coefficients.rows);
  const std::vector<const BondedList*> own_lists = molecule.topology.kinds();
  const std::vector<BondedList*> lists = part.topology.kinds();
  for (const Placement& placement : placements) {
    for (size_t kind = 0; kind < own_lists.size(); ++kind) {
      const BondedList& from = *own_lists[kind];
      BondedList& to = *lists[kind];
      append(to.type, from.type);
      for (const int32_t member : from.members)
        to.members.push_back(member + static_cast<int32_t>(part.size()));
    }
    for (size_t i = 0; i < molecule.size(); ++i) {
      part.position.push_back(placement.center + placement.turn(molecule.position[i]));
      part.label.push_back(first_label + molecule.label[i]);
      part.molecule.push_back(number);
      part.charge.push_back(molecule.charge.empty() ? 0 : molecule.charge[i]);
      if (!molecule.mass.empty()) part.mass.push_back(molecule.mass[i]);
    }
    ++number;
  }
}

/// Returns the counts in the order of Ion. `volume` is that of the solvent.
std::array<int64_t, 3> count_ions(const MoleculesConfig& config, double volume, double solute_charge,
                                  double molecule_charge) {
  constexpr double litres_per_cubic_angstrom = 1e-27;
  const int64_t pairs = std::llround(config.salt * si::avogadro * litres_per_cubic_angstrom * volume);
  if (config.salt > 0 && pairs == 0) {
    throw InputError(
        fmt::format("this box is too small for even one pair of ions at {:g} mol/L; enlarge it, or give ions "
                    "in place of salt",
                    config.salt));
  }
  const IonsConfig given = config.ions.value_or(IonsConfig{});
  std::array<int64_t, 3> counts = {given.sodium + pairs, given.potassium, given.chloride + pairs};
  if (!config.neutralize) return counts;
  if (std::abs(molecule_charge) > 1e-3)
    throw InputError("neutralize needs a solvent with no charge of its own");
  const int64_t net = std::llround(solute_charge) + counts[0] + counts[1] - counts[2];
  counts[net > 0 ? 2 : 0] += std::abs(net);
  return counts;
}

/// Returns the molecule to copy, made whole and centred on the middle of its extent.
Structure one_molecule(const Config& config, std::span<const Structure> earlier, const TypeTable& types,
                       const StructureReader& read, Communicator* ranks) {
  const MoleculesConfig& wanted = config.system[earlier.size()].molecules.value();
  Structure molecule = wanted.model ? water_molecule(*wanted.model, units_of(config.units))
                                    : read_part(config, config.system[earlier.size()], read, ranks);
  gather_whole(molecule);
  if (molecule.size() == 0) throw InputError("the file has no atoms");
  if (std::ranges::adjacent_find(molecule.molecule, std::not_equal_to()) != molecule.molecule.end())
    throw InputError(
        "the file holds more than one molecule; to tile a whole box, use a part with file and replicate");
  if (molecule.label.empty()) assign_types(molecule, {{{"1", 1}}}, {});
  leave_box(molecule);
  if (wanted.model) return molecule;
  // A file with coefficients stands alone, so its numbers mean nothing to another's.
  if (!molecule.pair_coefficients.rows.empty() || config.system[earlier.size()].separate_types)
    number_types_after(earlier, molecule);
  const ForcesConfig& forces = config.forces;
  if (molecule.size() > 1 && molecule.topology.bonds.size() == 0 && !forces.has_many_body() &&
      !forces.ignores("bonds")) {
    throw InputError(fmt::format(
        "the file's {} atoms are copied as one molecule, but have no bonds to hold them together; "
        "a LAMMPS data file can give those. If they need none, set forces.ignore: [bonds]",
        molecule.size()));
  }
  Atoms atoms;
  atoms.add(molecule, types);
  const auto [low, high] = atoms.bounds();
  for (Vec3d& position : molecule.position) position -= (low + high) * 0.5;
  return molecule;
}

/// This also adds the solutes' atoms to `solute`.
Box box_around_solutes(const Config& config, std::span<Structure> earlier, const TypeTable& types,
                       Atoms& solute) {
  const MoleculesConfig& wanted = config.system[earlier.size()].molecules.value();
  std::optional<Box> box;
  for (size_t index = 0; index < earlier.size(); ++index) {
    const std::string name = config.system[index].name.value_or(std::to_string(index));
    if (std::find(wanted.around.begin(), wanted.around.end(), name) == wanted.around.end()) continue;
    if (wanted.box || wanted.padding) leave_box(earlier[index]);
    if (!box) box = earlier[index].box;
    solute.add(earlier[index], types);
  }
  if (box) return *box;
  if (solute.spheres.empty() || !(wanted.box || wanted.padding))
    throw InputError("the solute has no box: give box or padding");
  const auto [low, high] = solute.bounds();
  const Vec3d extent = high - low;
  const Vec3d size = wanted.box.value_or(
      Vec3d{1, 1, 1} * (std::max({extent.x, extent.y, extent.z}) + 2 * wanted.padding.value_or(0)));
  if (upper(size, extent) != size)
    throw InputError(fmt::format("the solute spans {:.4g} by {:.4g} by {:.4g}, which does not fit the box",
                                 extent.x, extent.y, extent.z));
  return {(low + high - size) * 0.5, size};
}

}  // namespace

Structure build_molecules(const Config& config, std::span<Structure> earlier, const TypeTable& types,
                          const StructureReader& read, Communicator* ranks) {
  const MoleculesConfig& wanted = config.system[earlier.size()].molecules.value();
  const Structure molecule = one_molecule(config, earlier, types, read, ranks);
  Atoms atoms;
  atoms.add(molecule, types);
  Atoms solute;
  Box box = wanted.around.empty() ? box_for({wanted.density, wanted.box},
                                            static_cast<double>(wanted.count.value_or(0)), atoms.mass)
                                  : box_around_solutes(config, earlier, types, solute);
  box.boundary = all_periodic;

  const double sites = wanted.count ? static_cast<double>(*wanted.count)
                                    : std::round(number_density(*wanted.density, atoms.mass) * box.volume());
  check_particle_count(sites * static_cast<double>(molecule.size()), ranks);
  // Even diamond has only 0.18 atoms in a cubic angstrom.
  constexpr double most_atoms_per_volume = 0.3;
  if (sites * static_cast<double>(molecule.size()) > most_atoms_per_volume * box.volume()) {
    throw InputError(fmt::format(
        "{:.0f} molecules in this box would be {:.3g} g/cm^3; a bare density counts molecules in a cubic "
        "angstrom, so give its unit",
        sites, sites * atoms.mass / box.volume() / liquid_water_density));
  }
  const MoleculeFiller filler(box, atoms.spheres, solute.spheres, PartRandom::of(config, earlier.size()),
                              ranks);
  std::vector<Placement> places =
      wanted.count ? filler.fill_exactly(*wanted.count) : filler.fill(std::llround(sites));
  const auto placed = static_cast<double>(IdRange{ranks}.allreduce_sum(places.size()));
  if (placed == 0) throw InputError("the box has no room for even one molecule");
  const double deepest_overlap = IdRange{ranks}.allreduce_max(
      places.empty() ? 0 : std::ranges::max(places, {}, &Placement::overlap).overlap);

  const std::array<int64_t, 3> ions =
      count_ions(wanted, box.volume() * placed / sites, solute.charge, atoms.charge);
  const std::vector<Placement> ion_places = filler.take_ion_places(places, ions[0] + ions[1] + ions[2]);

  Structure part{.box = box,
                 .topology = molecule.topology,
                 .has_own_bonded_types = molecule.has_own_bonded_types,
                 .warnings = molecule.warnings,
                 .note = molecule.note};
  part.topology.renumber(std::vector<int32_t>(molecule.size(), -1));
  const IdRange solvent = IdRange::of(ranks, places.size());
  int64_t number = solvent.first + 1;
  append_copies(molecule, places, number, part);
  // The ions come after all the solvent.
  const bool is_last_rank = solvent.share().rank == solvent.share().ranks - 1;
  std::span<const Placement> left = ion_places;
  for (size_t ion = 0; ion < ions.size(); left = left.subspan(ions.at(ion++))) {
    if (ions.at(ion) == 0) continue;
    Structure single =
        single_ion(static_cast<Ion>(ion), wanted.model.value_or(WaterModel::spce), units_of(config.units));
    if (!molecule.mass.empty()) single.mass = {single.labels.front().mass.value()};
    append_copies(single, left.first(is_last_rank ? ions.at(ion) : 0), number, part);
  }
  part.id_range = IdRange::of(ranks, part.size());
  if (deepest_overlap > hydrogen_radius && (config.run.empty() || !config.run.front().max_move)) {
    part.warnings.push_back(fmt::format(
        "system.{}.molecules: some molecules overlap by {:.2g} angstrom; begin with a minimize stage",
        earlier.size(), deepest_overlap));
  }
  return part;
}

}  // namespace mote
