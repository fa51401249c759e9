#include "io/job/limits.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/builders/parts/room.hpp"
#include "sim/config/term_kind.hpp"
#include "sim/neighbors/grid_layout.hpp"
#include "sim/run/copies.hpp"

namespace mote {
namespace {

/// Bounds a part's number of particles before it is built.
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
  Box box = cell.box.value();
  box.stretch(cells);
  return exactly(cells.x * cells.y * cells.z * static_cast<double>(cell.size()),
                 needs_mass ? std::nullopt : std::optional(box));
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
  if (part.density_field) return exactly(std::pow(part.density_field->grid, 3));
  if (part.bodies) return exactly(static_cast<double>(part.bodies->size()));
  if (part.galaxy)
    return exactly(count_of(part.galaxy->disc) + count_of(part.galaxy->bulge) + count_of(part.galaxy->halo));
  if (part.molecules) {
    // An ion has one atom where the water that it replaces has three.
    const bool is_pure_water = part.molecules->model && !part.molecules->ions && part.molecules->salt == 0 &&
                               !part.molecules->neutralize;
    return {static_cast<double>(part.molecules->count.value_or(0)) * (is_pure_water ? 3 : 1)};
  }
  if (part.file || part.topology) return {};
  return exactly(count_of(part.plummer) + count_of(part.king) + count_of(part.hernquist) +
                 count_of(part.nfw) + count_of(part.belt));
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

/// Returns the longest cutoff that the deck itself gives, and whether no term can have a longer one.
std::pair<TermReach, bool> reach_in_deck(const ForcesConfig& forces) {
  TermReach longest;
  bool is_certain = true;
  for (const TermKind* kind : kinds_in(forces)) {
    const std::optional<TermReach> reach = kind->reach_in_deck(forces);
    is_certain &= reach || kind->needs(forces).lists == ListUse::none;
    if (reach && reach->cutoff > longest.cutoff) longest = *reach;
  }
  return {longest, is_certain};
}

void check_counts(const Config& config, const SystemOutline& system) {
  for (const TermKind* kind : kinds_in(config.forces))
    kind->check_count(config.forces, system.fewest, system.most_with_mass);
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
  const std::pair<TermReach, bool> in_deck = reach_in_deck(forces);
  const double longest = in_deck.first.cutoff;
  if (longest == 0) return;
  with_key(in_deck.first.key, [&] {
    const Vec3i reach = cell_reach(box, list_range_for(longest));
    // No term's skin is wider than this one.
    if (in_deck.second) lay_out_grid(box, {{}, {0.5, 0.5, 0.5}}, {longest, longest}, reach);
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
  const double cutoff = reach_in_deck(config.first_forces()).first.cutoff;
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
