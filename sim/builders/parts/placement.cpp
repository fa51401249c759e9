#include "sim/builders/parts/placement.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"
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

void PartPlacer::place_next(System& system) {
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
  if (recipe.belt) put_around_primary(*recipe.belt, system);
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
        "no earlier body has nine tenths of the mass, so name the part that the belt is `around`");
  return *found;
}

void PartPlacer::put_around_primary(const BeltConfig& belt, System& system) {
  const Placed primary = belt.around ? earlier_part(*belt.around) : heaviest_before(system);
  if (primary.centre.mass == 0) throw InputError("an orbit needs mass, but what the belt is around has none");
  Placed& own = placed_.back();
  const double each = own.centre.mass > 0 ? belt.mass / static_cast<double>(belt.count) : 0;
  const double speed = std::sqrt(config_.gravitational_constant().value() * (primary.centre.mass + each));
  for (size_t i = own.begin; i < own.end; ++i) system.state.velocity[i] = system.state.velocity[i] * speed;
  own.centre.velocity = own.centre.velocity * speed;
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
