// Molecules go on the sites of a grid, in a random order, each turned so as to overlap the others least.
#include "sim/builders/molecules.hpp"

#include <fmt/format.h>

#include <numeric>

#include "kernels/core/errors.hpp"
#include "sim/builders/builders.hpp"
#include "sim/builders/joining.hpp"
#include "sim/builders/periodic_links.hpp"
#include "sim/builders/placed_atoms.hpp"
#include "sim/builders/room.hpp"
#include "sim/builders/rotation.hpp"
#include "sim/builders/sampling.hpp"
#include "sim/builders/water_models.hpp"
#include "sim/constraints/hydrogens.hpp"

namespace mote {
namespace {

// In angstrom: about as close as atoms come in a hydrogen bond.
constexpr double heavy_radius = 1.3;
constexpr double hydrogen_radius = 0.7;
constexpr Vec3<Boundary> all_periodic{Boundary::periodic, Boundary::periodic, Boundary::periodic};

/// A part's atoms, with what the deck says of their types.
struct Atoms {
  void add(const Structure& part, const TypeTable& types) {
    for (size_t i = 0; i < part.size(); ++i) {
      const TypeLabel label = part.label.empty() ? TypeLabel{1} : part.labels[part.label[i]];
      const TypeConfig declared = types.declared(label);
      const std::optional<double> own = declared.mass       ? declared.mass
                                        : part.mass.empty() ? label.mass
                                                            : part.mass[i];
      if (!own) refuse_massless_type(label.name.empty() ? std::to_string(label.number) : label.name);
      at.push_back(part.position[i]);
      radius.push_back(*own <= heaviest_hydrogen ? hydrogen_radius : heavy_radius);
      mass += *own;
      charge += declared.charge.value_or(part.charge.empty() ? 0 : part.charge[i]);
    }
  }

  /// The lowest and the highest corner.
  std::pair<Vec3d, Vec3d> bounds() const {
    std::pair corners(at.front(), at.front());
    for (const Vec3d place : at) corners = {lower(corners.first, place), upper(corners.second, place)};
    return corners;
  }

  std::vector<Vec3d> at;
  std::vector<double> radius;
  double mass = 0, charge = 0;
};

void leave_box(Structure& part) {
  if (!part.box) return;
  if (!part.knows_boundaries) part.box->boundary = all_periodic;
  for (size_t i = 0; i < part.image.size(); ++i) part.position[i] += part.box->shift(part.image[i]);
  make_molecules_whole(part);
  part.image.clear();
  part.box.reset();
}

struct Placement {
  Vec3d center;
  Rotation turn;
};

class Filler {
 public:
  /// The molecule's atoms lie about the origin.
  Filler(const Box& box, const Atoms& molecule, const Atoms& solute, PartRandom random)
      : box_(box), molecule_(molecule), solute_(solute), random_(random) {}

  /// Tries this many sites, and leaves empty those at which the solute is in the way.
  std::vector<Placement> fill(int64_t sites) {
    constexpr int most_turns = 64;
    const double atoms = static_cast<double>(sites) * static_cast<double>(molecule_.at.size());
    check_particle_count(atoms);
    PlacedAtoms solute(box_, 2 * heavy_radius, static_cast<double>(solute_.at.size()));
    for (size_t i = 0; i < solute_.at.size(); ++i) solute.add(solute_.at[i], solute_.radius[i]);
    PlacedAtoms others(box_, 2 * heavy_radius, atoms);
    std::vector<Placement> placed;
    deepest_overlap = 0;
    for (const Vec3d center : shuffled_sites(sites)) {
      std::optional<Placement> best;
      double least = INFINITY;
      for (int turn = 0; turn < most_turns && least > 0; ++turn) {
        const Placement trial{center, random_turn()};
        if (!solute_.at.empty() && overlap_of(trial, solute, 0) > 0) continue;
        const double overlap = overlap_of(trial, others, least);
        if (overlap < least) std::tie(best, least) = std::pair(trial, overlap);
      }
      if (!best) continue;
      deepest_overlap = std::max(deepest_overlap, least);
      for (size_t i = 0; i < molecule_.at.size(); ++i)
        others.add(center + best->turn(molecule_.at[i]), molecule_.radius[i]);
      placed.push_back(*best);
    }
    return placed;
  }

  double deepest_overlap = 0;

 private:
  RandomWords next_words() {
    return random_words(random_.seed, RandomPurpose::molecules, draws_++, random_.part);
  }

  /// The angle of a uniform rotation is that of a uniform unit quaternion.
  Rotation random_turn() {
    const Vec3d axis = normal_vector<double>(next_words());
    return {axis, 2 * std::atan2(norm(axis), normal_vector<double>(next_words()).x) / radians_of(1)};
  }

  /// It stops looking once past `enough`.
  double overlap_of(const Placement& trial, const PlacedAtoms& atoms, double enough) const {
    double deepest = 0;
    for (size_t i = 0; i < molecule_.at.size() && deepest <= enough; ++i)
      deepest =
          std::max(deepest, atoms.overlap(trial.center + trial.turn(molecule_.at[i]), molecule_.radius[i]));
    return deepest;
  }

  /// From the most nearly cubic grid that has this many.
  std::vector<Vec3d> shuffled_sites(int64_t count) {
    Vec3<int64_t> grid{1, 1, 1};
    while (grid.x * grid.y * grid.z < count) {
      const auto spacing = [&](int axis) { return box_.size[axis] / static_cast<double>(grid[axis] + 1); };
      ++grid[std::max({0, 1, 2}, [&](int a, int b) { return spacing(a) < spacing(b); })];
    }
    std::vector<int64_t> order(grid.x * grid.y * grid.z);
    std::iota(order.begin(), order.end(), 0);
    std::vector<Vec3d> sites(count);
    for (size_t k = 0; k < sites.size(); ++k) {
      const RandomWords words = next_words();
      std::swap(order[k], order[k + (uint64_t{words[0]} << 32 | words[1]) % (order.size() - k)]);
      Vec3d edges = Vec3<int64_t>{order[k] % grid.x, order[k] / grid.x % grid.y, order[k] / grid.x / grid.y}
                        .as<double>();
      for (int axis = 0; axis < 3; ++axis)
        edges[axis] = (edges[axis] + 0.5) / static_cast<double>(grid[axis]);
      sites[k] = box_.origin + box_.along_edges(edges);
    }
    return sites;
  }

  Box box_;
  const Atoms& molecule_;
  const Atoms& solute_;
  PartRandom random_;
  uint64_t draws_ = 0;
};

void append_copies(const Structure& molecule, std::span<const Placement> placements, Structure& part) {
  if (placements.empty()) return;
  const auto first_label = static_cast<int32_t>(part.labels.size());
  const auto append = [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); };
  append(part.labels, molecule.labels);
  append(part.pair_coefficients.rows, molecule.pair_coefficients.rows);
  for (const Placement& placement : placements) {
    for (size_t kind = 0; kind < link_kind_names.size(); ++kind) {
      const Links& from = *molecule.topology.kinds()[kind];
      Links& to = *part.topology.kinds()[kind];
      append(to.type, from.type);
      for (const int32_t member : from.members)
        to.members.push_back(member + static_cast<int32_t>(part.size()));
    }
    const int64_t number = part.molecule.empty() ? 1 : part.molecule.back() + 1;
    for (size_t i = 0; i < molecule.size(); ++i) {
      part.position.push_back(placement.center + placement.turn(molecule.position[i]));
      part.label.push_back(first_label + molecule.label[i]);
      part.molecule.push_back(number);
      part.charge.push_back(molecule.charge.empty() ? 0 : molecule.charge[i]);
      if (!molecule.mass.empty() || !part.mass.empty())
        part.mass.push_back(molecule.mass.empty() ? molecule.labels[molecule.label[i]].mass.value()
                                                  : molecule.mass[i]);
    }
  }
}

/// In the order of Ion. `volume` is the solvent's, and the charges are of the solute and of one molecule.
std::array<int64_t, 3> count_ions(const MoleculesConfig& config, double volume, double solute_charge,
                                  double molecule_charge) {
  constexpr double litres_per_cubic_angstrom = 1e-27;
  const int64_t pairs = std::llround(config.salt * si::avogadro * litres_per_cubic_angstrom * volume);
  const IonsConfig given = config.ions.value_or(IonsConfig{});
  std::array<int64_t, 3> counts = {given.sodium + pairs, given.potassium, given.chloride + pairs};
  if (!config.neutralize) return counts;
  if (std::abs(molecule_charge) > 1e-3)
    throw InputError("neutralize needs a solvent with no charge of its own");
  const int64_t net = std::llround(solute_charge) + counts[0] + counts[1] - counts[2];
  counts[net > 0 ? 2 : 0] += std::abs(net);
  return counts;
}

/// Removes that many places, no two of which are neighbours.
std::vector<Placement> take_ion_places(std::vector<Placement>& places, int64_t count, const Box& box) {
  constexpr double radius = 2;
  PlacedAtoms ions(box, 2 * radius, static_cast<double>(count));
  std::vector<Placement> taken;
  std::vector<Placement> left;
  for (const Placement& place : places) {
    const bool is_taken = std::ssize(taken) < count && ions.overlap(place.center, radius) == 0;
    if (is_taken) ions.add(place.center, radius);
    (is_taken ? taken : left).push_back(place);
  }
  if (std::ssize(taken) < count)
    throw InputError(fmt::format("there is room for only {} of the {} ions among {} molecules", taken.size(),
                                 count, places.size()));
  places = std::move(left);
  return taken;
}

/// Whole, and about the middle of its extent.
Structure one_molecule(const Config& config, std::span<const Structure> earlier, const TypeTable& types,
                       const StructureReader& read) {
  const MoleculesConfig& wanted = config.system[earlier.size()].molecules.value();
  Structure molecule = wanted.model ? water_molecule(*wanted.model, units_of(config.units))
                                    : read(wanted.file.value(), std::nullopt);
  if (molecule.size() == 0) throw InputError("the file has no atoms");
  if (std::adjacent_find(molecule.molecule.begin(), molecule.molecule.end(), std::not_equal_to()) !=
      molecule.molecule.end())
    throw InputError(
        "the file holds more than one molecule; to tile a whole box, use a part with file and replicate");
  if (molecule.label.empty()) assign_types(molecule, {{{"1", 1}}}, {});
  leave_box(molecule);
  if (wanted.model) return molecule;
  // A file with coefficients stands alone, so its numbers mean nothing to another's.
  if (!molecule.pair_coefficients.rows.empty()) number_types_after(earlier, molecule);
  if (molecule.size() > 1 && molecule.topology.bonds.size() == 0) {
    molecule.warnings.push_back(
        fmt::format("system.{}.molecules: the file's {} atoms are copied as one molecule, but have no bonds; "
                    "a LAMMPS data file can give those",
                    earlier.size(), molecule.size()));
  }
  Atoms atoms;
  atoms.add(molecule, types);
  const auto [low, high] = atoms.bounds();
  for (Vec3d& position : molecule.position) position -= (low + high) * 0.5;
  return molecule;
}

/// Gathers the solutes' atoms too.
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
  if (solute.at.empty() || !(wanted.box || wanted.padding))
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

/// Makes the grid finer until enough of its sites are free.
std::vector<Placement> fill_exactly(Filler& filler, int64_t count) {
  for (int64_t sites = count; sites < 8 * count + 64; sites += sites / 8 + 1) {
    std::vector<Placement> places = filler.fill(sites);
    if (std::ssize(places) < count) continue;
    places.erase(places.begin() + count, places.end());
    return places;
  }
  throw InputError(fmt::format("the solute leaves no room for {} molecules", count));
}

}  // namespace

Structure build_molecules(const Config& config, std::span<Structure> earlier, const TypeTable& types,
                          const StructureReader& read) {
  const MoleculesConfig& wanted = config.system[earlier.size()].molecules.value();
  const Structure molecule = one_molecule(config, earlier, types, read);
  Atoms atoms;
  atoms.add(molecule, types);
  Atoms solute;
  Box box = wanted.around.empty() ? box_for({wanted.density, wanted.box},
                                            static_cast<double>(wanted.count.value_or(0)), atoms.mass)
                                  : box_around_solutes(config, earlier, types, solute);
  box.boundary = all_periodic;

  const double sites = wanted.count ? static_cast<double>(*wanted.count)
                                    : std::round(number_density(*wanted.density, atoms.mass) * box.volume());
  check_particle_count(sites * static_cast<double>(molecule.size()));
  // Diamond has 0.18.
  constexpr double most_atoms_per_volume = 0.3;
  if (sites * static_cast<double>(molecule.size()) > most_atoms_per_volume * box.volume()) {
    throw InputError(fmt::format(
        "{:.0f} molecules in this box would be {:.3g} g/cm^3; a bare density counts molecules in a cubic "
        "angstrom, so give its unit",
        sites, sites * atoms.mass / box.volume() / liquid_water_density));
  }
  Filler filler(box, atoms, solute,
                {static_cast<uint64_t>(config.seed), static_cast<uint32_t>(earlier.size())});
  std::vector<Placement> places =
      wanted.count ? fill_exactly(filler, *wanted.count) : filler.fill(std::llround(sites));
  if (places.empty()) throw InputError("the box has no room for even one molecule");

  const std::array<int64_t, 3> ions = count_ions(
      wanted, box.volume() * static_cast<double>(places.size()) / sites, solute.charge, atoms.charge);
  const std::vector<Placement> ion_places = take_ion_places(places, ions[0] + ions[1] + ions[2], box);

  Structure part{.box = box,
                 .topology = molecule.topology,
                 .pair_coefficients = {molecule.pair_coefficients.style},
                 .has_own_link_types = molecule.has_own_link_types,
                 .warnings = molecule.warnings};
  part.topology.renumber(std::vector<int32_t>(molecule.size(), -1));
  append_copies(molecule, places, part);
  std::span<const Placement> left = ion_places;
  for (size_t ion = 0; ion < ions.size(); left = left.subspan(ions.at(ion++))) {
    append_copies(
        single_ion(static_cast<Ion>(ion), wanted.model.value_or(WaterModel::spce), units_of(config.units)),
        left.first(ions.at(ion)), part);
  }
  if (wanted.salt > 0 && std::min(ions[0], ions[2]) == 0) {
    part.warnings.push_back(
        fmt::format("system.{}.molecules.salt: this box is too small for even one pair of ions at {:g} mol/L",
                    earlier.size(), wanted.salt));
  }
  if (filler.deepest_overlap > hydrogen_radius && (config.run.empty() || !config.run.front().max_move)) {
    part.warnings.push_back(fmt::format(
        "system.{}.molecules: some molecules overlap by {:.2g} angstrom; begin with a minimize stage",
        earlier.size(), filler.deepest_overlap));
  }
  return part;
}

}  // namespace mote
