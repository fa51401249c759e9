#include "sim/builders/assemble.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/builders/earlier_runs.hpp"
#include "sim/builders/finish_molecules.hpp"
#include "sim/builders/groups.hpp"
#include "sim/builders/make_part.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/builders/parts/flatten.hpp"
#include "sim/builders/parts/joining.hpp"
#include "sim/builders/parts/periodic_bonds.hpp"
#include "sim/builders/parts/placement.hpp"
#include "sim/builders/parts/room.hpp"
#include "sim/builders/parts/topology_types.hpp"
#include "sim/config/observable_kind.hpp"
#include "sim/domain/molecule_templates.hpp"
#include "sim/molecules/residues.hpp"
#include "sim/structure/reordering.hpp"
#include "sim/structure/water_models.hpp"

namespace mote {
namespace {

bool same_edges(const Box& a, const Box& b) {
  return a.size == b.size && a.xy == b.xy && a.xz == b.xz && a.yz == b.yz;
}

/// Parts with equal edges are laid over each other if they overlap; otherwise the box encloses them all.
std::optional<Box> box_around(std::span<const Structure> parts) {
  std::optional<Box> box;
  for (const Structure& part : parts) {
    if (!part.box) continue;
    const Box& next = *part.box;
    if (!box) box = next;
    const Vec3d offset = box->in_edges(next.origin - box->origin);
    if (same_edges(*box, next) &&
        std::max({std::abs(offset.x), std::abs(offset.y), std::abs(offset.z)}) < 0.5) {
      continue;
    }
    if (box->tilted() || next.tilted()) {
      throw KeyError("system", "the parts have different tilted boxes: give box.size and box.tilt");
    }
    const Vec3d high = upper(box->origin + box->size, next.origin + next.size);
    box->origin = lower(box->origin, next.origin);
    box->size = high - box->origin;
  }
  return box;
}

/// A bond across a face of the part's box would be torn apart in another box.
void keep_bonds_short(Structure& part, const Box& box, size_t index, std::vector<std::string>& warnings) {
  if (!part.box || same_edges(*part.box, box)) return;
  make_molecules_whole(part);
  const BondedList& bonds = part.topology.bonds;
  int64_t strained = 0;
  int64_t torn = 0;
  for (size_t bond = 0; bond < bonds.size(); ++bond) {
    const Vec3i faces = faces_between(part, bonds[bond][0], bonds[bond][1]);
    const double change = norm(part.box->shift(faces) - box.shift(faces));
    const Vec3d arm = part.position[bonds[bond][1]] - part.position[bonds[bond][0]];
    strained += change > 0 ? 1 : 0;
    torn += change > norm(part.box->shortest(arm)) / 2 ? 1 : 0;
  }
  strained = part.id_range.allreduce_sum(strained);
  torn = part.id_range.allreduce_sum(torn);
  if (torn > 0) {
    throw KeyError(fmt::format("system.{}", index),
                   fmt::format("{} bonds join the part to its own periodic images, and a box of another size "
                               "would tear them; keep its box.size, and change it with a stage's deform",
                               torn));
  }
  if (strained == 0) return;
  warnings.push_back(
      fmt::format("system.{}: {} bonds join the part to its own periodic images, and are stretched because "
                  "the box has changed",
                  index, strained));
}

/// A file keeps its ids unless they overlap the range in use; then, like a builder's, they follow it.
void append_ids(const Structure& part, std::vector<int64_t>& ids) {
  const int64_t largest = largest_id(ids, part.id_range);
  const bool overlaps =
      part.collective_has(ids) && part.id_range.allreduce_or(!part.id.empty() && part.id.front() <= largest);
  const int64_t shift = id_shift(largest, part.id, part.id_range);
  for (size_t i = 0; i < part.size(); ++i) {
    const bool renumbered = part.id.empty();
    int64_t id = renumbered ? part.id_range.first + static_cast<int64_t>(i) + 1 : part.id[i];
    if ((renumbered || overlaps) && __builtin_add_overflow(id, shift, &id)) {
      throw KeyError("system", "the parts' ids overflow when they are joined");
    }
    ids.push_back(id);
  }
}

void append_types_and_masses(const Structure& part, std::optional<double> fallback, TypeTable& types,
                             System& system) {
  std::vector<int32_t> index;
  std::vector<std::optional<double>> declared;
  for (const TypeLabel& label : part.labels) {
    index.push_back(types.index_of(label));
    declared.push_back(types.declared(label).mass);
  }
  for (size_t i = 0; i < part.size(); ++i) {
    const int32_t label = part.label[i];
    std::optional<double> mass = part.mass_of(i, declared[label]);
    if (!mass) mass = fallback;
    if (!mass) refuse_massless_type(types.names()[index[label]]);
    system.type.push_back(index[label]);
    system.mass.push_back(*mass);
  }
}

std::optional<double> fallback_mass(const Config& config, size_t index) {
  if (config.units == UnitSystem::lj) return 1;
  return config.system[index].tracers ? std::optional(0.0) : std::nullopt;
}

/// The system's radii stay empty until a body has one.
void append_radii(const Structure& part, const TypeTable& types, size_t final_count, System& system) {
  const std::vector<TypeConfig> declared = types.declared_for_each(part.labels);
  const size_t first = system.id.size() - part.size();
  for (size_t i = 0; i < part.size(); ++i) {
    const double radius = declared[part.label[i]].radius.value_or(part.radius.empty() ? 0 : part.radius[i]);
    if (radius == 0) continue;
    system.radius.resize(final_count);
    system.radius[first + i] = radius;
  }
}

/// The system's charges stay empty until a part or one of its types has any.
void append_charges(const Structure& part, const TypeTable& types, size_t final_count, System& system) {
  const std::vector<TypeConfig> declared = types.declared_for_each(part.labels);
  const auto has_charge = [](const TypeConfig& type) { return type.charge.has_value(); };
  if (!part.collective_has(part.charge) && std::ranges::none_of(declared, has_charge)) return;
  system.charge.resize(final_count);
  const size_t first = system.id.size() - part.size();
  for (size_t i = 0; i < part.size(); ++i) {
    system.charge[first + i] = part.charge_of(i, declared[part.label[i]].charge);
  }
}

/// A part's molecule ids follow the largest so far.
void append_molecules(const Structure& part, size_t final_count, System& system) {
  if (!part.collective_has(part.molecule)) return;
  const int64_t largest = largest_id(system.molecule, part.id_range);
  if (largest_id(part.molecule, part.id_range) > std::numeric_limits<int64_t>::max() - largest) {
    throw KeyError("system", "the parts' molecule ids overflow when they are joined");
  }
  system.molecule.resize(final_count);
  const size_t first = system.id.size() - part.size();
  for (size_t i = 0; i < part.size(); ++i) {
    system.molecule[first + i] = part.molecule[i] + (part.molecule[i] > 0 ? largest : 0);
  }
}

/// If any part has residues, all do. Each molecule of the others is one, and so is each atom that is in none.
void number_residues(Structure& part) {
  if (part.collective_has(part.names.residue_number)) return;
  const int64_t molecules = largest_id(part.molecule, part.id_range);
  if (molecules > max_particles)
    throw KeyError("system", "a molecule's id is too large to be a residue's number");
  for (int64_t i = 0; i < std::ssize(part.position); ++i) {
    const bool is_alone = part.molecule.empty() || part.molecule[i] == 0;
    part.names.residue_number.push_back(is_alone ? molecules + part.id_range.first + i + 1
                                                 : part.molecule[i]);
  }
}

struct ResidueNumbers {
  bool has_residues = false, has_resids = false;
};

ResidueNumbers residue_numbers_in(std::span<const Structure> parts) {
  ResidueNumbers numbers;
  for (const Structure& part : parts) {
    numbers.has_residues |= part.collective_has(part.names.residue_number);
    numbers.has_resids |= part.collective_has(part.names.resid);
  }
  return numbers;
}

void complete_residue_numbers(ResidueNumbers wanted, Structure& part, const System& system) {
  if (wanted.has_residues) number_residues(part);
  if (!wanted.has_resids || part.collective_has(part.names.resid)) return;
  const int64_t largest = largest_id(system.names.resid, part.id_range);
  part.names.resid = mapped(part.names.residue_number, [&](int64_t number) { return largest + number; });
}

/// A part's residue numbers follow the largest so far.
void append_names(Structure& part, size_t final_count, System& system) {
  const int64_t largest = largest_id(system.names.residue_number, part.id_range);
  for (int64_t& number : part.names.residue_number) number += largest;
  AtomNames::for_each_array([&](const char* /*name*/, auto array) {
    if (!part.collective_has(part.names.*array)) return;
    (system.names.*array).resize(final_count);
    std::ranges::copy(part.names.*array,
                      std::span(system.names.*array).subspan(system.id.size() - part.size()).begin());
  });
}

void append_motion(Structure& part, const Config& config, size_t index, bool draws_later, System& system) {
  const PartConfig& recipe = config.system[index];
  part.velocity.resize(part.size());
  if (recipe.velocities && !draws_later) {
    with_key(part_key(index, "velocities"), [&] {
      draw_velocities(part.velocity, std::span(system.mass).last(part.size()), recipe.velocities->temperature,
                      units_of(config.units), PartRandom::of(config, index), part.id_range,
                      system.dimensions);
    });
  }
  if (!recipe.rotate.empty() && part.box && system.state.box.any_periodic()) {
    throw KeyError(part_key(index, "rotate"),
                   "a part with a periodic box cannot be rotated; for a free body, set box: {periodic: []}");
  }
  rotate_part(part, std::span(system.mass).last(part.size()), recipe.rotate);
  for (Vec3d& velocity : part.velocity) velocity += recipe.velocity;
  move_to_end(system.state.velocity, part.velocity);
  move_to_end(system.state.position, part.position);
}

/// Each rank has an id range of every part, and needs one range of the whole system.
void join_id_ranges(const Config& config, System& system, std::vector<int32_t>& part_of) {
  const IdRange& id_range = system.id_range;
  if (id_range.is_whole()) return;
  if (id_range.allreduce_or(!system.radius.empty())) system.radius.resize(system.size());
  const bool measures_molecules = std::ranges::any_of(config.observe, [](const ObservableConfig& observable) {
    return observable.info().needs_molecules || observable.molecules.value_or(false);
  });
  // A file may well give all its atoms one molecule id.
  const int64_t largest_molecule =
      id_range.allreduce_sum(system.size()) / (measures_molecules ? 1 : id_range.share().ranks);
  const Reordering reordering(id_range.ranks, system.id, system.topology,
                              {system.molecule, largest_molecule});
  System::for_each_constant_array(system, reordering);
  reordering(system.state.position);
  reordering(system.state.velocity);
  reordering(part_of);
  system.id_range = reordering.id_range();
}

/// A misspelt name under `types` would otherwise just have no effect.
void warn_of_unused_types(const Config& config, const System& system, std::vector<std::string>& warnings) {
  if (config.types.empty()) return;
  const std::vector<int64_t> counts = system.type_counts();
  std::vector<std::string> used;
  for (size_t type = 0; type < counts.size(); ++type) {
    if (counts[type] > 0) used.push_back(system.type_names[type]);
  }
  for (const auto& [name, type] : config.types) {
    if (counts[find_type(system, name)] > 0) continue;
    const auto is_meant = [&key = name, &config](const std::string& other) {
      return same_name(other, key) &&
             std::ranges::count(config.types, other, &Named<TypeConfig>::value_type::first) == 0;
    };
    if (const auto meant = std::ranges::find_if(used, is_meant); meant != used.end()) {
      throw KeyError("types." + name, fmt::format("no particle has this type; did you mean '{}'?", *meant));
    }
    const bool is_number = parse_type_label(name).number != 0;
    warnings.push_back(fmt::format("types.{}: no particle has this type{}", name,
                                   is_number ? "" : "; " + suggestion(name, used)));
  }
}

void check_ranges(const System& system) {
  constexpr double max_images = 1e9;
  const Box& box = system.state.box;
  if (!std::isnormal(box.volume())) throw KeyError("system", "the box's volume is out of range");
  for (int32_t i = 0; i < system.size(); ++i) {
    const Vec3d fractional = box.fractional(system.state.position[i]);
    bool in_range = std::isfinite(norm2(system.state.position[i]) + norm2(system.state.velocity[i]));
    for (int axis = 0; axis < 3; ++axis) {
      in_range &= !box.periodic(axis) || std::abs(fractional[axis]) < max_images;
    }
    if (!in_range) {
      throw KeyError("system",
                     fmt::format("particle {} is too far away or too fast to represent", system.id[i]));
    }
  }
}

const char* placing_key(const PartConfig& recipe, const Structure& part) {
  if (recipe.belt) return "belt";
  return part.orbits ? "file" : "orbit";
}

}  // namespace

std::optional<Box> box_of_parts(const BoxConfig& wanted, std::span<const Structure> parts) {
  const auto first_box = std::find_if(parts.begin(), parts.end(), [](const auto& part) { return part.box; });
  std::optional<Box> box;
  if (wanted.size) {
    box = first_box == parts.end() ? Box{} : *first_box->box;
    box->size = *wanted.size;
  } else {
    box = box_around(parts);
  }
  const std::optional<Vec3<Boundary>> of_parts =
      wanted.periodic ? std::nullopt : boundaries_of_parts(parts, box.has_value());
  if (!box) {
    if (wanted.tilt || wanted.origin || (wanted.periodic && !wanted.periodic->empty())) {
      throw KeyError("box", "no part brings a box, so box.size is needed");
    }
    return std::nullopt;
  }
  if (wanted.origin) box->origin = *wanted.origin;
  if (wanted.tilt) {
    std::tie(box->xy, box->xz, box->yz) = std::tuple(wanted.tilt->x, wanted.tilt->y, wanted.tilt->z);
  }
  box->boundary = of_parts.value_or(boundaries_of(wanted));
  return box;
}

System assemble_system(const Config& config, const StructureReader& read, std::vector<std::string>& warnings,
                       Communicator* ranks, StartFor start, const DeviceMaker& make_device) {
  TypeTable types = with_key("types", [&] { return TypeTable(config.types, built_in_types(config)); });
  std::vector<Structure> parts;
  size_t count = 0;
  int64_t total = 0;
  for (size_t index = 0; index < config.system.size(); ++index) {
    const Structure& part = parts.emplace_back(make_part(config, parts, types, read, ranks, make_device));
    types.reserve_numbers(part.labels);
    warnings.insert(warnings.end(), part.warnings.begin(), part.warnings.end());
    count += part.size();
    total += part.total();
    with_key("system", [&] { check_particle_count(static_cast<double>(total), ranks); });
  }
  if (total == 0) throw KeyError("system", "there are no particles");
  if (config.has_topology_file()) check_pairs_survive_joining(parts);

  System system{.has_force_field = config.has_topology_file(),
                .dimensions = config.is_flat() ? 2 : 3,
                .id_range = {ranks}};
  const std::optional<Box> box = box_of_parts(config.box, parts);
  system.has_box = box.has_value();
  if (box) system.state.box = *box;
  write_note(config, parts, system);
  const std::optional<ConstraintsConfig> constraints = constraints_for(config, parts);
  system.id.reserve(count);
  system.type.reserve(count);
  system.mass.reserve(count);
  PartPlacer placer(config);
  TopologyJoiner joiner(parts, system);
  const ResidueNumbers numbers = residue_numbers_in(parts);
  std::vector<int32_t> part_of;
  const bool is_constrained =
      constraints || config.hydrogen_mass || std::ranges::any_of(parts, [](const Structure& part) {
        return part.collective_has(part.topology.named(virtual_site_kind).type);
      });
  for (size_t index = 0; index < parts.size(); ++index) {
    Structure& part = parts[index];
    // Image flags count the part's own box, so they hold only along its edges that are still periodic.
    if (!part.image.empty() && same_edges(part.box.value(), system.state.box))
      apply_images(part, system.state.box);
    keep_bonds_short(part, system.state.box, index, warnings);
    append_ids(part, system.id);
    system.first_id_of_part.push_back(part.size() > 0 ? system.id[system.id.size() - part.size()] : 0);
    const size_t known_types = types.names().size();
    with_key(fmt::format("system.{}", index),
             [&] { append_types_and_masses(part, fallback_mass(config, index), types, system); });
    const size_t all_types = types.names().size();
    if (config.system[index].file && !config.system[index].type && all_types > known_types + 1) {
      for (size_t type = known_types; type < all_types; ++type) system.numbered_by_chance.push_back(type);
    }
    append_radii(part, types, count, system);
    append_charges(part, types, count, system);
    append_molecules(part, count, system);
    complete_residue_numbers(numbers, part, system);
    append_names(part, count, system);
    joiner.append(part, index, types, system);
    append_motion(part, config, index, is_constrained, system);
    with_key(part_key(index, placing_key(config.system[index], part)),
             [&] { placer.place_next(system, part.orbits); });
    if (!config.groups.empty() || is_constrained)
      part_of.resize(system.id.size(), static_cast<int32_t>(index));
    part = {};
  }
  // A built-in type that no part has brought still needs its place.
  for (const auto& [name, type] : config.types) types.index_of(parse_type_label(name));
  system.type_names = types.names();
  joiner.finish(system, is_atomic(config.units));
  join_id_ranges(config, system, part_of);
  sort_interactions(system.topology);
  if (config.is_flat()) flatten(system);
  check_ranges(system);
  take_position_restraints(system);
  if (system.has_force_field) system.names = completed_names(system);
  if (is_constrained)
    start_molecules(config, constraints, part_of, start == StartFor::run || !system.has_force_field, system);
  system.groups = select_groups(config, system, part_of);
  system.allreduce_counts();
  warn_of_unused_types(config, system, warnings);
  make_molecule_templates(config, system);
  return system;
}

}  // namespace mote
