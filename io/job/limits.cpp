#include "io/job/limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/gravity/gravity_pass.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/builders/parts/room.hpp"
#include "sim/forces/electrostatics/charges.hpp"
#include "sim/forces/gravity/gravity_plan.hpp"
#include "sim/neighbors/grid_layout.hpp"
#include "sim/parameters/pair_table.hpp"
#include "sim/run/copies.hpp"

namespace mote {
namespace {

/// What a part will come to.
struct PartOutline {
  double fewest = 0;
  double most = INFINITY;
  std::optional<Box> box;  ///< If the deck says, and the particles fill it evenly.
};

PartOutline exactly(double count, std::optional<Box> box = std::nullopt) { return {count, count, box}; }

PartOutline outline_of_lattice(LatticeConfig lattice) {
  const Vec3d cells = std::exchange(lattice.cells, {1, 1, 1}).as<double>();
  if (lattice.orient) check_orientation(lattice);
  const Structure cell = build_lattice(lattice, 1.0, nullptr);
  const bool needs_mass = lattice.density && lattice.density->by_mass;
  return exactly(cells.x * cells.y * cells.z * static_cast<double>(cell.size()),
                 needs_mass ? std::nullopt : std::optional(Box{.size = cell.box.value().along_edges(cells)}));
}

PartOutline outline_in_room(const RoomConfig& room, double count) {
  return room.density && room.density->by_mass ? exactly(count)
                                               : exactly(count, box_for(room, count, std::nullopt));
}

PartOutline outline_of_builder(const PartConfig& part) {
  const auto count_of = [](const auto& model) { return model ? static_cast<double>(model->count) : 0; };
  if (part.lattice) return outline_of_lattice(*part.lattice);
  if (part.random) return outline_in_room(part.random->room, count_of(part.random));
  if (part.polymers)
    return exactly(static_cast<double>(part.polymers->chains) * static_cast<double>(part.polymers->beads));
  if (part.bodies) return exactly(static_cast<double>(part.bodies->size()));
  if (part.galaxy)
    return exactly(count_of(part.galaxy->disc) + count_of(part.galaxy->bulge) + count_of(part.galaxy->halo));
  if (part.molecules) {
    // An ion has one atom where the water that it replaces has three.
    const bool is_pure_water = part.molecules->model && !part.molecules->ions && part.molecules->salt == 0 &&
                               !part.molecules->neutralize;
    return {static_cast<double>(part.molecules->count.value_or(0)) * (is_pure_water ? 3 : 1)};
  }
  if (part.file) return {};
  return exactly(count_of(part.plummer) + count_of(part.king) + count_of(part.hernquist) +
                 count_of(part.nfw));
}

PartOutline outline_of_part(const PartConfig& part) {
  PartOutline outline;
  try {
    outline = outline_of_builder(part);
  } catch (const InputError&) {
    // The builder will say this with the right key.
    return {};
  }
  const Vec3d copies = part.replicate.as<double>();
  outline.fewest *= copies.x * copies.y * copies.z;
  outline.most *= copies.x * copies.y * copies.z;
  if (outline.box) outline.box->size = outline.box->along_edges(copies);
  return part.keep.empty() && part.remove.empty() ? outline : PartOutline{0, outline.most};
}

struct SystemOutline {
  double fewest = 0;
  double most_with_mass = 0;
  std::optional<Box> box;  ///< Of a system that is one even part, in its own box.

  explicit SystemOutline(const Config& config) {
    for (const PartConfig& part : config.system) {
      const PartOutline outline = outline_of_part(part);
      fewest += outline.fewest;
      if (!part.tracers) most_with_mass += outline.most;
      if (config.system.size() == 1 && !config.box.size && !config.box.tilt) box = outline.box;
    }
    if (box) box->boundary = boundaries_of(config.box);
  }
};

/// A term's cutoff, unless a pair or a file may give another.
std::optional<double> common_cutoff(const std::optional<PairConfig>& pair) {
  const auto has_own = [](const PairEntryConfig& entry) { return entry.cutoff.has_value(); };
  if (!pair || pair->partial || std::ranges::any_of(pair->coefficients, has_own)) return std::nullopt;
  return pair->cutoff;
}

void check_counts(const Config& config, const SystemOutline& system) {
  const ForcesConfig& forces = config.forces;
  if (forces.gravity && system.fewest > max_direct_bodies) {
    const GravityMethod method = forces.gravity->method;
    if (method == GravityMethod::direct ||
        (method == GravityMethod::automatic && system.most_with_mass <= most_direct_sources)) {
      throw KeyError(
          "forces.gravity",
          fmt::format("direct summation takes at most {} bodies; set method: fmm", max_direct_bodies));
    }
  }
  if (forces.coulomb && forces.coulomb->method == CoulombMethod::direct &&
      system.fewest > most_direct_charges)
    throw KeyError("forces.coulomb", fmt::format("direct takes at most {} particles", most_direct_charges));
  if (config.copies > 1 && static_cast<double>(*config.copies) * system.fewest > max_copied_particles) {
    throw KeyError("copies",
                   fmt::format("{} copies of {:.0f} particles are more than the {} that they may have "
                               "together; sweep the seed instead",
                               *config.copies, system.fewest, max_copied_particles));
  }
  for (size_t index = 0; index < config.system.size(); ++index) {
    const std::optional<TypeMixture>& mixture = config.system[index].type;
    if (mixture && std::ssize(mixture->shares) > max_types)
      throw KeyError(fmt::format("system.{}.type", index),
                     fmt::format("there are more than {} types", max_types));
  }
}

void check_box(const ForcesConfig& forces, const Box& box) {
  double longest = forces.coulomb ? forces.coulomb->cutoff.value_or(0) : 0;
  bool knows_every_cutoff = !forces.has_many_body();
  std::string key = "forces.coulomb.cutoff";
  for (const std::optional<PairConfig>& pair : forces.pairs) {
    const std::optional<double> cutoff = common_cutoff(pair);
    knows_every_cutoff &= cutoff || !pair;
    if (cutoff <= longest) continue;
    longest = *cutoff;
    key = key_of(*pair) + ".cutoff";
  }
  if (longest == 0) return;
  with_key(key, [&] {
    const Vec3i reach = cell_reach(box, list_range_for(longest));
    // No term's skin is wider than this one.
    if (knows_every_cutoff) lay_out_grid(box, {{}, {0.5, 0.5, 0.5}}, {longest, longest}, reach);
  });
}

}  // namespace

void check_limits(const Config& config, const Communicator* ranks) {
  const SystemOutline system(config);
  check_counts(config, system);
  // A single part's builder tests its own count first, and names its own key.
  if (config.system.size() > 1 || config.system.front().replicate != Vec3<int64_t>{1, 1, 1})
    with_key("system",
             [&] { check_particle_count(system.fewest, config.forces.only_gravity() ? nullptr : ranks); });
  if (system.box) check_box(config.forces, *system.box);
}

void check_lists_fit(const Config& config, const Communicator* ranks) {
  const SystemOutline system(config);
  if (!system.box || !system.box->fully_periodic()) return;
  double cutoff = 0;
  const ForcesConfig forces = config.first_forces();
  for (const std::optional<PairConfig>& pair : forces.pairs)
    cutoff = std::max(cutoff, common_cutoff(pair).value_or(0));
  const double neighbors = system.fewest / system.box->volume() * 4 / 3 * half_turn * std::pow(cutoff, 3);
  const double entries = system.fewest * (neighbors - 1) / (ranks != nullptr ? ranks->size() : 1);
  constexpr double most_entries = 0x1p35;
  if (entries <= most_entries) return;
  throw RunError(
      fmt::format("the neighbour lists need about {:.3g} entries, and one device can index {:.3g}; use fewer "
                  "particles, a shorter cutoff or more ranks",
                  entries, most_entries));
}

}  // namespace mote
