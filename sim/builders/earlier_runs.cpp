#include "sim/builders/earlier_runs.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "sim/builders/make_part.hpp"

namespace mote {
namespace {

bool has_built_in_water(const Config& config) {
  return std::ranges::any_of(config.system,
                             [](const PartConfig& part) { return part.molecules && part.molecules->model; });
}

void check_constraints_can_hold(const Config& config, const Structure& part, size_t index) {
  if (!part.note.constraints || (config.constraints && !config.constraints->holds_any())) return;
  const std::string key = part_key(index, config.system[index].molecules ? "molecules.file" : "file");
  if (part.topology.bonds.type_names.empty()) {
    throw KeyError(
        key,
        "the file comes from a run with constraints, and its format has lost the bonds that they "
        "held. Start from that run's checkpoint, or from a .data or .h5md file; or to set the atoms "
        "free, give constraints: {water: false}");
  }
  // Built-in water writes a `constraints` of its own into the deck, which must not pass for the user's.
  if (has_built_in_water(config) && config.constraints == ConstraintsConfig{} &&
      part.note.constraints->bonds != HeldBonds::none) {
    throw KeyError(key,
                   "the file comes from a run with constraints on its bonds to hydrogen, and built-in water "
                   "alone would drop them; give constraints: {bonds: hydrogen}");
  }
}

std::optional<Vec3<Boundary>> boundaries_known_to(const Structure& part) {
  if (part.box) return part.box->boundary;
  if (!part.note.periodic) return std::nullopt;
  Vec3<Boundary> boundary;
  for (int axis = 0; axis < 3; ++axis)
    boundary[axis] = (*part.note.periodic)[axis] ? Boundary::periodic : Boundary::open;
  return boundary;
}

}  // namespace

std::optional<ConstraintsConfig> constraints_for(const Config& config, std::span<const Structure> parts) {
  if (!is_atomic(config.units) || config.forces.only_gravity()) return config.constraints;
  for (size_t index = 0; index < parts.size(); ++index)
    check_constraints_can_hold(config, parts[index], index);
  if (config.constraints) return config.constraints;
  std::optional<size_t> first;
  for (size_t index = 0; index < parts.size(); ++index) {
    if (!parts[index].collective_has(parts[index].topology.bonds.type)) continue;
    if (!first) first = index;
    if (parts[index].note.constraints == parts[*first].note.constraints) continue;
    throw KeyError("system", fmt::format("parts {} and {} were not run with the same constraints; give "
                                         "constraints for the whole system, or {{water: false}} for none",
                                         *first, index));
  }
  return first ? parts[*first].note.constraints : std::nullopt;
}

std::optional<Vec3<Boundary>> boundaries_of_parts(std::span<const Structure> parts, bool has_box) {
  std::optional<Vec3<Boundary>> agreed;
  for (size_t index = 0; index < parts.size(); ++index) {
    const std::optional<Vec3<Boundary>> own = boundaries_known_to(parts[index]);
    if (!own) continue;
    if (!has_box && parts[index].note.periodic != Vec3<bool>{}) {
      throw KeyError(part_key(index, "file"),
                     "the file's particles were in a periodic box, which it does not hold. Give box.size, or "
                     "to put them in open space, box: {periodic: []}");
    }
    if (agreed.value_or(*own) != *own) {
      throw KeyError("system", "the parts are not periodic along the same axes: give box.periodic");
    }
    agreed = own;
  }
  return agreed;
}

void write_note(const Config& config, std::span<const Structure> parts, System& system) {
  RunNote& note = system.note;
  note = {.units = config.units,
          .hydrogen_mass = config.hydrogen_mass,
          .is_comoving = config.cosmology.has_value(),
          .gravitational_constant = config.own_gravitational_constant()};
  const Box& box = system.state.box;
  if (system.has_box) note.periodic = {box.periodic(0), box.periodic(1), box.periodic(2)};
  for (const Structure& part : parts) {
    if (part.note.seed) system.earlier_seed = noise_seed(*part.note.seed, system.earlier_seed);
    if (!note.hydrogen_mass) note.hydrogen_mass = part.note.hydrogen_mass;
  }
  note.seed = config.has_noise() ? noise_seed(config.seed, system.earlier_seed) : system.earlier_seed;
}

}  // namespace mote
