#include "sim/builders/parts/placement.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "kernels/gravity/kepler.hpp"
#include "sim/base/names.hpp"
#include "sim/base/rotation.hpp"
#include "sim/builders/parts/builders.hpp"

namespace mote {
namespace {

/// Bodies that are all massless count equally.
Barycentre barycentre_of(std::span<const Vec3d> position, std::span<const Vec3d> velocity,
                         std::span<const double> mass, const IdRange& id_range) {
  const double total = id_range.allreduce_exact_sum(mass);
  const auto count = static_cast<double>(id_range.allreduce_sum(mass.size()));
  const std::vector<double> sums = id_range.allreduce_exact_sums(6, [&](const auto& add) {
    for (size_t i = 0; i < mass.size(); ++i) {
      const double fraction = total > 0 ? mass[i] / total : 1 / count;
      for (int axis = 0; axis < 3; ++axis) {
        add(axis, position[i][axis] * fraction);
        add(3 + axis, velocity[i][axis] * fraction);
      }
    }
  });
  return {total, {sums[0], sums[1], sums[2]}, {sums[3], sums[4], sums[5]}};
}

/// The anomaly is negative, because the parts approach each other.
double starting_anomaly(const OrbitConfig& orbit) {
  if (orbit.e == 0) return 0;
  if (!orbit.separation) return -std::numbers::pi;
  const double cosine = (orbit.pericentre * (1 + orbit.e) / *orbit.separation - 1) / orbit.e;
  return -std::acos(std::clamp(cosine, -1.0, 1.0));
}

}  // namespace

Barycentre joined(const Barycentre& first, const Barycentre& second) {
  const double mass = first.mass + second.mass;
  const double fraction = mass > 0 ? second.mass / mass : 1;
  return {mass, first.position + (second.position - first.position) * fraction,
          first.velocity + (second.velocity - first.velocity) * fraction};
}

OrbitalElements oriented_orbit(double pericentre, double e, const OrbitAngles& angles, double anomaly) {
  return {pericentre,
          e,
          radians_of(angles.inclination.value_or(0)),
          radians_of(angles.node.value_or(0)),
          radians_of(angles.argument.value_or(0)),
          anomaly};
}

void rotate_part(Structure& part, std::span<const double> mass, std::span<const RotationConfig> rotations) {
  if (rotations.empty()) return;
  const Vec3d pivot = barycentre_of(part.position, part.velocity, mass, part.id_range).position;
  for (const RotationConfig& rotation : rotations) {
    const Rotation turn(rotation.axis.vector, rotation.degrees);
    for (Vec3d& position : part.position) position = pivot + turn(position - pivot);
    for (Vec3d& velocity : part.velocity) velocity = turn(velocity);
  }
}

size_t find_part(std::span<const PartConfig> parts, const std::string& name, std::string_view what) {
  std::vector<std::string> names;
  for (size_t index = 0; index < parts.size(); ++index) {
    if (parts[index].name == name) return index;
    if (parts[index].name) names.push_back(*parts[index].name);
  }
  throw InputError(fmt::format("no {} is named '{}'; {}", what, name, suggestion(name, names)));
}

void PartPlacer::place_next(System& system, const std::optional<TableOrbits>& orbits) {
  const PartConfig& recipe = config_.system[placed_.size()];
  const size_t begin = placed_.empty() ? 0 : placed_.back().end;
  const std::span<double> mass = std::span(system.mass).subspan(begin);
  Barycentre centre = barycentre_of(std::span(system.state.position).subspan(begin),
                                    std::span(system.state.velocity).subspan(begin), mass, system.id_range);
  if (recipe.tracers) {
    std::fill(mass.begin(), mass.end(), 0);
    centre.mass = 0;
  }
  placed_.push_back({begin, system.mass.size(), centre, placed_.size()});
  if (recipe.orbit) put_in_orbit(*recipe.orbit, system);
  if (orbits &&
      (recipe.orbit || recipe.velocities || recipe.position != Vec3d{} || recipe.velocity != Vec3d{} ||
       !recipe.rotate.empty() || !recipe.keep.empty() || !recipe.remove.empty() || recipe.units))
    throw InputError(
        "a table of orbital elements takes its place and motion from what it orbits, and its units from its "
        "headings");
  if (recipe.belt || orbits)
    put_around_primary(recipe.belt ? recipe.belt->around : recipe.around, orbits, system);
}

const PartPlacer::Placed& PartPlacer::earlier_part(const std::string& name) const {
  return placed_[find_part({config_.system.data(), placed_.size() - 1}, name, "earlier part")];
}

/// The result's centre is that of the heaviest body, and its family that of the body's part.
PartPlacer::Placed PartPlacer::heaviest_before(const System& system) const {
  std::optional<Placed> found;
  double total = 0;
  for (const Placed& part : std::span(placed_).first(placed_.size() - 1)) {
    const auto own = [&](const auto& values) {
      return std::span(values).subspan(part.begin, part.end - part.begin);
    };
    total += part.centre.mass;
    // A body that has most of its part's mass is the only one above half of it.
    std::vector<double> mass(own(system.mass).begin(), own(system.mass).end());
    std::ranges::replace_if(
        mass, [&](double one) { return one <= part.centre.mass / 2; }, 0.0);
    const Barycentre body =
        barycentre_of(own(system.state.position), own(system.state.velocity), mass, system.id_range);
    if (!found || body.mass > found->centre.mass) found = {part.begin, part.end, body, part.family};
  }
  if (!found || !(found->centre.mass > 0.9 * total))
    throw InputError(
        "no earlier body has nine tenths of the mass, so name the part that these bodies are `around`");
  return *found;
}

void PartPlacer::move_to_epoch(const TableOrbits& orbits, double primary_mass, System& system) const {
  const std::optional<double> given = config_.system[placed_.size() - 1].epoch;
  const double epoch = given.value_or(orbits.epochs.front());
  const auto is_same = [](double one, double other) {
    return one == other || (std::isnan(one) && std::isnan(other));
  };
  for (size_t row = 0; row < orbits.dates.size(); ++row) {
    if (!given && !is_same(orbits.epochs[row], epoch)) {
      throw InputError(
          fmt::format("its rows are not all of one moment, but of the dates {} and {}. With epoch, each body "
                      "is moved to that date as if nothing disturbed it",
                      epoch, orbits.epochs[row]));
    }
    if (is_same(orbits.dates[row], epoch)) continue;
    const double dt = (epoch - orbits.dates[row]) * orbits.day;
    if (std::isnan(dt) || orbits.day == 0)
      throw InputError(
          "moving its bodies to one date needs physical units, each row's date, and a column or a key called "
          "epoch");
    const size_t i = placed_.back().begin + row;
    Vec3d velocity = system.state.velocity[i] * std::copysign(1.0, dt);
    kepler_drift(config_.gravitational_constant().value() * (primary_mass + system.mass[i]), std::abs(dt),
                 system.state.position[i], velocity);
    system.state.velocity[i] = velocity * std::copysign(1.0, dt);
  }
}

void PartPlacer::put_around_primary(const std::optional<std::string>& around,
                                    const std::optional<TableOrbits>& orbits, System& system) {
  if (!config_.gravitational_constant()) throw InputError(no_gravitational_constant);
  if (orbits && orbits->is_barycentric && !around)
    throw InputError("these elements are about a barycentre, so name the part that they are `around`");
  const Placed primary = around ? earlier_part(*around) : heaviest_before(system);
  if (primary.centre.mass == 0)
    throw InputError("an orbit needs mass, but what these bodies are around has none");
  Placed& own = placed_.back();
  const auto gm_of = [&](size_t i) {
    return config_.gravitational_constant().value() * (primary.centre.mass + system.mass[i]);
  };
  if (const double ratio = orbits && orbits->stated_gm ? gm_of(own.begin) / *orbits->stated_gm : 1;
      std::abs(ratio - 1) > 0.02)
    throw InputError(
        fmt::format("what these bodies are around has {:.3g} times the mass that the table's mean motions "
                    "imply; check `around`",
                    ratio));
  for (size_t i = own.begin; i < own.end; ++i)
    system.state.velocity[i] = system.state.velocity[i] * std::sqrt(gm_of(i) / (orbits ? orbits->gm : 1));
  if (orbits) move_to_epoch(*orbits, primary.centre.mass, system);
  own.centre = barycentre_of(std::span(system.state.position).subspan(own.begin),
                             std::span(system.state.velocity).subspan(own.begin),
                             std::span(system.mass).subspan(own.begin), system.id_range);
  move_family(own.family, {primary.centre.position, primary.centre.velocity}, system);
  // The family's centre of mass stays as it was, though the bodies drawn do not quite balance.
  Barycentre before;
  for (const Placed& part : placed_) {
    if (part.family == primary.family) before = joined(before, part.centre);
  }
  const Barycentre after = joined(before, own.centre);
  own.family = primary.family;
  move_family(own.family, {before.position - after.position, before.velocity - after.velocity}, system);
}

void PartPlacer::put_in_orbit(const OrbitConfig& orbit, System& system) {
  const Placed target = earlier_part(orbit.around);
  const Placed own = placed_.back();
  const std::optional<double> constant = config_.gravitational_constant();
  if (!constant) throw InputError(no_gravitational_constant);
  const double mass = target.centre.mass + own.centre.mass;
  if (mass == 0) throw InputError("an orbit needs mass, but both parts are massless");

  const RelativeState apart = state_of(
      oriented_orbit(orbit.pericentre, orbit.e, orbit.angles, starting_anomaly(orbit)), *constant * mass);
  move_family(own.family,
              {target.centre.position + apart.position - own.centre.position,
               target.centre.velocity + apart.velocity - own.centre.velocity},
              system);
  placed_.back().family = target.family;
  const double recoil = -own.centre.mass / mass;
  move_family(target.family, {apart.position * recoil, apart.velocity * recoil}, system);
}

void PartPlacer::move_family(size_t family, const RelativeState& shift, System& system) {
  for (Placed& part : placed_) {
    if (part.family != family) continue;
    part.centre.position += shift.position;
    part.centre.velocity += shift.velocity;
    for (size_t i = part.begin; i < part.end; ++i) {
      system.state.position[i] += shift.position;
      system.state.velocity[i] += shift.velocity;
    }
  }
}

}  // namespace mote
