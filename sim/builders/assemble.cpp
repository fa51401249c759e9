#include "sim/builders/assemble.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "kernels/core/errors.hpp"
#include "sim/builders/builders.hpp"
#include "sim/builders/type_table.hpp"

namespace mote {
namespace {

std::string part_key(size_t index, std::string_view key) { return fmt::format("system.{}.{}", index, key); }

std::optional<double> mean_declared_mass(const TypeMixture& mixture, const TypeTable& types) {
  double mass = 0;
  double total = 0;
  for (const auto& [name, share] : mixture.shares) {
    const std::optional<double> declared = types.declared_mass(parse_type_label(name));
    if (!declared) return std::nullopt;
    mass += share * *declared;
    total += share;
  }
  return mass / total;
}

Structure read_part(const Config& config, const PartConfig& recipe, const StructureReader& read) {
  Structure file = read(recipe.file.value(), recipe.frame);
  if (file.units.value_or(config.units) != config.units) {
    throw InputError("the file comes from a run in other units than this deck's");
  }
  if (file.langevin_seed == config.seed && config.has_thermostat()) {
    file.warnings.push_back(
        fmt::format("{} comes from a run with this same seed, {}, so the thermostat will replay that "
                    "run's noise. Change the seed, or lengthen that run with --resume",
                    recipe.file->string(), config.seed));
  }
  return file;
}

Structure make_part(const Config& config, size_t index, const TypeTable& types, const StructureReader& read) {
  const PartConfig& recipe = config.system[index];
  const PartRandom random{static_cast<uint64_t>(config.seed), static_cast<uint32_t>(index)};
  const TypeMixture mixture = recipe.type.value_or(TypeMixture{{{"1", 1}}});
  const auto mean_mass = blaming(part_key(index, "type"), [&] { return mean_declared_mass(mixture, types); });
  Structure part;
  if (recipe.lattice) {
    part = blaming(part_key(index, "lattice"), [&] { return build_lattice(*recipe.lattice, mean_mass); });
  } else if (recipe.plummer) {
    part = blaming(part_key(index, "plummer"), [&] {
      if (mean_mass) throw InputError("the sphere sets its bodies' masses, so their type must not have one");
      const auto constant = config.forces.gravity ? config.forces.gravity->constant
                                                  : units_of(config.units).gravitational_constant;
      if (!constant) throw InputError("these units have no gravitational constant: give forces.gravity.G");
      return build_plummer(*recipe.plummer, *constant, random);
    });
  } else {
    part = blaming(part_key(index, "file"), [&] { return read_part(config, recipe, read); });
  }
  blaming(part_key(index, "replicate"), [&] { replicate(part, recipe.replicate); });
  if (recipe.type && part.mass.empty() && !part.labels.empty() && !mean_mass) {
    // The file's masses belong to the types that are about to be replaced.
    for (const int32_t label : part.label) {
      if (part.labels[label].mass) part.mass.push_back(*part.labels[label].mass);
    }
    if (part.mass.size() != part.size()) part.mass.clear();
  }
  if (recipe.type || part.label.empty()) {
    blaming(part_key(index, "type"), [&] { assign_types(part, mixture, random); });
  }
  if (recipe.position != Vec3d{}) {
    for (Vec3d& position : part.position) position += recipe.position;
    if (part.box) part.box->origin += recipe.position;
  }
  return part;
}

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

void choose_box(const BoxConfig& wanted, std::span<const Structure> parts, System& system) {
  const auto first_box = std::find_if(parts.begin(), parts.end(), [](const auto& part) { return part.box; });
  std::optional<Box> box;
  if (wanted.size) {
    box = first_box == parts.end() ? Box{} : *first_box->box;
    box->size = *wanted.size;
  } else {
    box = box_around(parts);
  }
  if (!box) {
    if (wanted.tilt || wanted.origin || (wanted.periodic && !wanted.periodic->empty())) {
      throw KeyError("box", "no part brings a box, so box.size is needed");
    }
    return;
  }
  if (wanted.origin) box->origin = *wanted.origin;
  if (wanted.tilt) {
    std::tie(box->xy, box->xz, box->yz) = std::tuple(wanted.tilt->x, wanted.tilt->y, wanted.tilt->z);
  }
  if (wanted.periodic || first_box == parts.end() || !first_box->knows_boundaries) {
    box->boundary = {};
    for (const Axis axis : wanted.periodic.value_or(std::vector{Axis::x, Axis::y, Axis::z})) {
      box->boundary[static_cast<int>(axis)] = Boundary::periodic;
    }
  }
  system.has_box = true;
  system.state.box = *box;
}

/// Image flags count the part's own box, so they hold only along its edges that are still periodic.
void unwrap(Structure& part, const Box& box) {
  if (part.image.empty() || !same_edges(part.box.value(), box)) return;
  for (size_t i = 0; i < part.size(); ++i) {
    Vec3i image = part.image[i];
    for (int axis = 0; axis < 3; ++axis) image[axis] *= box.periodic(axis) ? 1 : 0;
    part.position[i] += box.shift(image);
  }
}

/// A file keeps its ids unless they overlap the range in use; then, like a builder's, they follow it.
void append_ids(const Structure& part, std::vector<int64_t>& ids) {
  const int64_t largest = ids.empty() ? 0 : *std::max_element(ids.begin(), ids.end());
  const bool overlaps =
      !ids.empty() && std::any_of(part.id.begin(), part.id.end(), [&](int64_t id) { return id <= largest; });
  for (size_t i = 0; i < part.size(); ++i) {
    const bool renumbered = part.id.empty();
    int64_t id = renumbered ? static_cast<int64_t>(i) + 1 : part.id[i];
    if ((renumbered || overlaps) && __builtin_add_overflow(id, largest, &id)) {
      throw KeyError("system", "the parts' ids overflow when they are joined");
    }
    ids.push_back(id);
  }
}

void append_types_and_masses(const Structure& part, const Config& config, TypeTable& types, System& system) {
  std::vector<int32_t> index;
  std::vector<std::optional<double>> declared;
  for (const TypeLabel& label : part.labels) {
    index.push_back(types.index_of(label));
    declared.push_back(types.declared_mass(label));
  }
  const auto fallback = config.units == UnitSystem::lj ? std::optional(1.0) : std::nullopt;
  for (size_t i = 0; i < part.size(); ++i) {
    const int32_t label = part.label[i];
    std::optional<double> mass = declared[label];
    if (!mass) mass = part.mass.empty() ? part.labels[label].mass : part.mass[i];
    if (!mass) mass = fallback;
    if (!mass) {
      const std::string name = types.names()[index[label]];
      throw InputError(fmt::format("type {0} has no mass: add types: {{{0}: {{mass: ...}}}}", name));
    }
    system.type.push_back(index[label]);
    system.mass.push_back(*mass);
  }
}

void append_motion(Structure& part, const Config& config, size_t index, System& system) {
  const PartConfig& recipe = config.system[index];
  part.velocity.resize(part.size());
  if (recipe.velocities) {
    blaming(part_key(index, "velocities"), [&] {
      draw_velocities(part.velocity, std::span(system.mass).last(part.size()), recipe.velocities->temperature,
                      units_of(config.units),
                      {static_cast<uint64_t>(config.seed), static_cast<uint32_t>(index)});
    });
  }
  for (Vec3d& velocity : part.velocity) velocity += recipe.velocity;
  const auto append = [](std::vector<Vec3d>& to, std::vector<Vec3d>& from) {
    if (to.empty()) {
      to = std::move(from);
    } else {
      to.insert(to.end(), from.begin(), from.end());
    }
  };
  append(system.state.velocity, part.velocity);
  append(system.state.position, part.position);
}

void sort_by_id(System& system) {
  if (std::is_sorted(system.id.begin(), system.id.end())) return;
  std::vector<int32_t> order(system.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int32_t a, int32_t b) { return system.id[a] < system.id[b]; });
  const auto reorder = [&](auto& values) {
    const auto before = values;
    for (size_t i = 0; i < order.size(); ++i) values[i] = before[order[i]];
  };
  reorder(system.id);
  reorder(system.type);
  reorder(system.mass);
  reorder(system.state.position);
  reorder(system.state.velocity);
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

}  // namespace

System assemble_system(const Config& config, const StructureReader& read,
                       std::vector<std::string>& warnings) {
  TypeTable types = blaming("types", [&] { return TypeTable(config.types); });
  std::vector<Structure> parts;
  size_t count = 0;
  for (size_t index = 0; index < config.system.size(); ++index) {
    const Structure& part = parts.emplace_back(make_part(config, index, types, read));
    types.reserve_numbers(part.labels);
    warnings.insert(warnings.end(), part.warnings.begin(), part.warnings.end());
    count += part.size();
    blaming("system", [&] { check_particle_count(static_cast<double>(count)); });
  }
  if (count == 0) throw KeyError("system", "there are no particles");

  System system;
  choose_box(config.box, parts, system);
  system.id.reserve(count);
  system.type.reserve(count);
  system.mass.reserve(count);
  for (size_t index = 0; index < parts.size(); ++index) {
    unwrap(parts[index], system.state.box);
    append_ids(parts[index], system.id);
    const size_t known_types = types.names().size();
    blaming(fmt::format("system.{}", index),
            [&] { append_types_and_masses(parts[index], config, types, system); });
    const size_t all_types = types.names().size();
    if (!config.system[index].type && all_types > known_types + 1) {
      for (size_t type = known_types; type < all_types; ++type) system.numbered_by_chance.push_back(type);
    }
    append_motion(parts[index], config, index, system);
    parts[index] = {};
  }
  system.type_names = types.names();
  sort_by_id(system);
  check_ranges(system);
  return system;
}

}  // namespace mote
