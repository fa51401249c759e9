#include "sim/model/two_body_orbits.hpp"

#include <algorithm>
#include <numbers>

namespace mote {
namespace {

struct Attractor {
  std::optional<int32_t> tag;
  double gm = 0;
  Vec3d position, velocity;
};

/// Returns the heaviest masses in falling order, or none unless they dominate. Bodies get no positions here.
std::vector<Attractor> attractors_of(const System& system, double constant,
                                     std::span<const ExternalPotential> potentials) {
  // The limit keeps the search linear in the number of bodies.
  constexpr size_t most = 20;
  std::vector<Attractor> heaviest;
  double total = 0;
  const auto add = [&](const Attractor& one) {
    total += one.gm;
    if (one.gm <= (heaviest.size() < most ? 0 : heaviest.back().gm)) return;
    heaviest.insert(std::ranges::upper_bound(heaviest, one.gm, std::greater(), &Attractor::gm), one);
    if (heaviest.size() > most) heaviest.pop_back();
  };
  for (const ExternalPotential& potential : potentials) {
    if (potential.kind != ExternalKind::point_mass || potential.place_at(0).velocity != Vec3d{}) return {};
    add({std::nullopt, potential.strength, potential.center});
  }
  for (int32_t tag = 0; tag < system.size(); ++tag) add({tag, constant * system.mass[tag]});
  double held = 0;
  for (const Attractor& one : heaviest) held += one.gm;
  return held >= 0.9 * total ? heaviest : std::vector<Attractor>();
}

std::optional<TwoBodyOrbit> bound_orbit(Vec3d position, Vec3d velocity, double gm) {
  const double distance = norm(position);
  TwoBodyOrbit orbit{.gm = gm, .a = 1 / (2 / distance - norm2(velocity) / gm)};
  if (!std::isnormal(orbit.a) || orbit.a < 0) return std::nullopt;
  const double e_cos = 1 - distance / orbit.a;
  const double e_sin = dot(position, velocity) / std::sqrt(gm * orbit.a);
  orbit.e = std::min(1.0, std::hypot(e_cos, e_sin));
  orbit.pericentre = norm2(cross(position, velocity)) / gm / (1 + orbit.e);
  const double mean_anomaly = std::atan2(e_sin, e_cos) - e_sin;
  orbit.time_to_pericentre =
      ((mean_anomaly > 0 ? 2 * std::numbers::pi : 0) - mean_anomaly) / orbit.mean_motion();
  return orbit;
}

}  // namespace

double TwoBodyOrbit::leapfrog_precession(double dt) const {
  const double n = mean_motion();
  return n * square(n * dt) / 4 * (1 + e * e / 4) / std::pow(1 - e * e, 3);
}

int32_t heaviest_body(const System& system) {
  return static_cast<int32_t>(std::ranges::max_element(system.mass) - system.mass.begin());
}

bool has_dominant_masses(const System& system, double constant,
                         std::span<const ExternalPotential> potentials) {
  return !attractors_of(system, constant, potentials).empty();
}

std::vector<TwoBodyOrbit> two_body_orbits(const System& system, const State& state, double constant,
                                          std::span<const ExternalPotential> potentials) {
  std::vector<Attractor> attractors = attractors_of(system, constant, potentials);
  for (Attractor& one : attractors) {
    if (one.tag) one = {one.tag, one.gm, state.position[*one.tag], state.velocity[*one.tag]};
  }
  std::vector<TwoBodyOrbit> orbits;
  for (int32_t tag = 0; tag < system.size() && !attractors.empty(); ++tag) {
    const Vec3d at = state.position[tag];
    const double own_gm = constant * system.mass[tag];
    const auto tide_of = [&](const Attractor& one) {
      const bool may_be_primary = !one.tag || std::pair(one.gm, tag) > std::pair(own_gm, *one.tag);
      const double distance = norm(at - one.position);
      return may_be_primary ? one.gm / (distance * distance * distance) : 0;
    };
    const Attractor& primary = *std::ranges::max_element(attractors, {}, tide_of);
    if (tide_of(primary) == 0) continue;
    std::optional<TwoBodyOrbit> orbit =
        bound_orbit(at - primary.position, state.velocity[tag] - primary.velocity,
                    primary.gm + (primary.tag ? own_gm : 0));
    if (!orbit) continue;
    // A mass outside the orbit disturbs it only by its tide.
    double disturbance = 0;
    for (const Attractor& other : attractors) {
      if (&other == &primary || other.tag == tag) continue;
      const double ratio = orbit->a * (1 + orbit->e) / norm(other.position - primary.position);
      disturbance += other.gm * std::min(1.0, 2 * ratio * ratio * ratio);
    }
    if (disturbance > 0.1 * orbit->gm) continue;
    orbit->body = tag;
    orbit->primary = primary.tag;
    orbits.push_back(*orbit);
  }
  return orbits;
}

}  // namespace mote
