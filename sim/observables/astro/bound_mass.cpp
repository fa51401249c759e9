#include "sim/observables/astro/bound_mass.hpp"

#include <numeric>

#include "sim/base/vectors.hpp"
#include "sim/measure/density_center.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {
namespace {

/// Bodies, of which each may stand for a binary or a larger multiple.
struct Multiples {
  System bodies;
  std::vector<int64_t> members;

  void keep(std::span<const int32_t> tags) {
    bodies = bodies.collective_subset(tags);
    for (size_t kept = 0; kept < tags.size(); ++kept) members[kept] = members[tags[kept]];
    members.resize(tags.size());
  }
};

double mass_of(const System& bodies) { return std::accumulate(bodies.mass.begin(), bodies.mass.end(), 0.0); }

/// A partner's potential well matters if it is a twentieth as deep as all the other bodies' there. Returns
/// that depth for each body, without G.
std::vector<double> depths_that_matter(const System& bodies, Vec3d center) {
  auto distances = mapped(bodies.state.position, [&](Vec3d at) { return norm(at - center); });
  std::vector<double> depths = distances;
  const auto median = distances.begin() + bodies.size() / 2;
  std::nth_element(distances.begin(), median, distances.end());
  const double mass = mass_of(bodies);
  for (double& depth : depths) depth = 0.05 * mass / (depth + *median);
  return depths;
}

/// A body's host is the neighbour that pulls it hardest, if that is no lighter and binds it. -1 means none.
std::vector<int32_t> hosts_of(const System& bodies, const GravityConfig& gravity, Vec3d center) {
  const Softenings softenings(gravity, bodies);
  const std::vector<double> least_depth = depths_that_matter(bodies, center);
  std::vector<int32_t> hosts(bodies.size(), -1);
  // Softening keeps a galaxy's bodies from pairing, which spares it the search.
  if (2 * std::ranges::max(bodies.mass) < softenings.distinct.front() * std::ranges::min(least_depth))
    return hosts;
  const std::vector<Vec3d>& at = bodies.state.position;
  const std::vector<NearestBodies> neighbors = nearest_bodies(at);
  for (int32_t i = 0; i < bodies.size(); ++i) {
    const auto pull_of = [&](int32_t j) { return j < 0 ? 0 : bodies.mass[j] / norm2(at[j] - at[i]); };
    const int32_t j = std::ranges::max(neighbors[i], {}, pull_of);
    if (j < 0 || std::pair(bodies.mass[j], i) < std::pair(bodies.mass[i], j)) continue;
    const Softening<double> softening = softening_of(
        std::max(softenings.reach(bodies.type[i]), softenings.reach(bodies.type[j])), softenings.is_spline);
    const double depth =
        (bodies.mass[i] + bodies.mass[j]) * softening.field(norm2(at[j] - at[i]) + softening.floor()).depth;
    const double speed2 = norm2(bodies.state.velocity[j] - bodies.state.velocity[i]);
    if (depth > least_depth[i] && speed2 < 2 * gravity.constant.value() * depth) hosts[i] = j;
  }
  return hosts;
}

/// Puts each body that has a host together with it, at their centre of mass. Returns whether any was.
bool join_hosts(Multiples& multiples, std::span<const int32_t> hosts) {
  System& bodies = multiples.bodies;
  std::vector<int32_t> left;
  for (int32_t i = 0; i < bodies.size(); ++i) {
    const int32_t j = hosts[i];
    // One whose host joins another has its turn afterwards, with that pair.
    if (j < 0 || hosts[j] >= 0) {
      left.push_back(i);
      continue;
    }
    bodies.mass[j] += bodies.mass[i];
    const double share = bodies.mass[i] / bodies.mass[j];
    bodies.state.position[j] += (bodies.state.position[i] - bodies.state.position[j]) * share;
    bodies.state.velocity[j] += (bodies.state.velocity[i] - bodies.state.velocity[j]) * share;
    multiples.members[j] += multiples.members[i];
  }
  if (left.size() == hosts.size()) return false;
  multiples.keep(left);
  return true;
}

/// Lists the bodies that are bound in their own frame. That is found first, as passing bodies would bias it.
std::vector<int32_t> held_among(const System& bodies, const std::vector<double>& half_energies,
                                double energy_unit, Vec3d& drift) {
  constexpr int most_sweeps = 20;
  std::vector<int32_t> held;
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    const std::vector<int32_t> before = std::exchange(held, {});
    Vec3d momentum;
    double mass = 0;
    for (int32_t i = 0; i < bodies.size(); ++i) {
      const Vec3d velocity = bodies.state.velocity[i];
      if (energy_unit * bodies.mass[i] * norm2(velocity - drift) / 2 + 2 * half_energies[i] >= 0) continue;
      held.push_back(i);
      momentum += velocity * bodies.mass[i];
      mass += bodies.mass[i];
    }
    if (held.empty() || held == before) break;
    drift = momentum * (1 / mass);
  }
  return held;
}

/// Where no body holds another, what is bound is the heaviest multiple, if there is one.
std::vector<int32_t> heaviest_multiple(const Multiples& multiples) {
  std::vector<int32_t> found;
  for (int32_t i = 0; i < multiples.bodies.size(); ++i) {
    if (multiples.members[i] > 1 &&
        (found.empty() || multiples.bodies.mass[i] > multiples.bodies.mass[found[0]]))
      found = {i};
  }
  return found;
}

/// Drops unbound bodies until all that are left are bound. `drift` is a first guess at their velocity.
Multiples bound_among(Multiples bound, Vec3d drift, const GravityConfig& gravity, Replica replica) {
  for (int32_t before = 0;
       bound.bodies.size() > 0 && std::exchange(before, bound.bodies.size()) != bound.bodies.size();) {
    std::vector<double> half_energies;
    {
      Engine alone(replica.device(), {&bound.bodies, 1}, {.gravity = gravity}, replica.units(),
                   {replica.precision()});
      alone.evaluate();
      half_energies = alone.particle_energies();
    }
    const std::vector<int32_t> held =
        held_among(bound.bodies, half_energies, replica.units().mv2_to_energy, drift);
    bound.keep(held.empty() ? heaviest_multiple(bound) : held);
  }
  return bound;
}

Multiples without(Multiples all, const Multiples& some) {
  const auto is_other = [&](int32_t i) {
    return !std::ranges::binary_search(some.bodies.id, all.bodies.id[i]);
  };
  all.keep(indices_where(all.bodies.size(), is_other));
  return all;
}

}  // namespace

// A binary's own well would hold each of its stars, however far and fast the pair had gone. So multiples are
// joined first.
Rows bound_mass_of(const System& bodies, const GravityConfig& gravity, Replica replica) {
  constexpr int deepest_hierarchy = 6;
  const DensityCore core = find_core(bodies);
  Multiples all{bodies, std::vector<int64_t>(bodies.size(), 1)};
  all.keep(indices_where(bodies.size(), [&](int32_t i) { return bodies.mass[i] > 0; }));
  for (int level = 0; level < deepest_hierarchy && all.bodies.size() > 1; ++level) {
    if (!join_hosts(all, hosts_of(all.bodies, gravity, core.center))) break;
  }
  Multiples bound = bound_among(all, core.velocity, gravity, replica);
  // The densest clump may be a small one that is leaving a heavier system.
  if (2 * mass_of(bound.bodies) < mass_of(all.bodies)) {
    const Multiples rest = without(std::move(all), bound);
    Multiples other = bound_among(rest, find_core(rest.bodies).velocity, gravity, replica);
    if (mass_of(other.bodies) > mass_of(bound.bodies)) bound = std::move(other);
  }
  const int64_t count = std::accumulate(bound.members.begin(), bound.members.end(), int64_t{0});
  return {{{"bound_mass", mass_of(bound.bodies)},
           {"bound_fraction", mass_of(bound.bodies) / mass_of(bodies)},
           {"count", static_cast<double>(count)}}};
}

}  // namespace mote
