// A multiple is a bound set of a few stars that no outsider comes near. Its orbits are followed by
// algorithmic regularisation, unless it is a pair in a tide that is weak and slow. That keeps to its Kepler
// orbit, which each step of its node changes by the tide's mean effect.
#pragma once

#include "kernels/hermite/regularized.hpp"

namespace mote {

/// Slows a pair down so far that one orbit gathers the tide of the whole time, and takes it round that orbit.
/// Kicks at six even steps of the eccentric anomaly give the mean effect exactly, to first order.
MOTE_HOST_DEVICE void add_mean_tide(double gm, const SymmetricTensor& tide, double dt, TwoBodyState& orbit) {
  constexpr double sine = 0.8660254037844386;
  MOTE_ROLLED
  for (int kick = 0; kick < 6; ++kick) {
    const double distance = norm(orbit.at);
    orbit.velocity = scale_add(dt * distance * orbit.per_axis(gm) / 6, tide * orbit.at, orbit.velocity);
    const double axis = 1 / orbit.per_axis(gm);
    const double speed = std::sqrt(gm / axis);
    const double outward = dot(orbit.at, orbit.velocity) / speed;
    const double reached = (axis + distance) / 2 + outward * sine;
    orbit = {
        orbit.at * (1 - axis / (2 * distance)) + orbit.velocity * ((distance * sine + outward / 2) / speed),
        orbit.at * (-speed * axis * sine / (distance * reached)) +
            orbit.velocity * (1 - axis / (2 * reached))};
  }
}

/// `tides` is the sum of those at the two ends of the time.
MOTE_HOST_DEVICE void advance_in_mean_tide(double gm, const SymmetricTensor& tides, double dt,
                                           TwoBodyState& orbit) {
  const double per_axis = orbit.per_axis(gm);
  if (tides.size() * dt > 1e-13 * orbit.mean_motion(gm)) add_mean_tide(gm, tides, dt / 2, orbit);
  kepler_drift(gm, dt, orbit.at, orbit.velocity);
  // A slow tide does no work on the orbit.
  const double stretch = orbit.per_axis(gm) / per_axis;
  orbit = {orbit.at * stretch, orbit.velocity * (1 / std::sqrt(stretch))};
}

/// Returns the tide across something this large, over its own pull.
MOTE_HOST_DEVICE double tidal_ratio(double strength, double extent, double gm) {
  return strength * extent * extent * extent / gm;
}

/// Returns how far apart the stars of a set go.
MOTE_HOST_DEVICE double extent_of(const Hierarchy& hierarchy, uint32_t set) {
  double sum = 0;
  for (int k = 0; k + 1 < hierarchy.size; ++k) {
    const Hierarchy::Orbit& orbit = hierarchy.orbits[k];
    if (((orbit.first | orbit.second) & ~set) != 0) continue;
    // Among several stars, an orbit that seems to go far often does not.
    const double farthest = orbit.state.apocentre(orbit.gm());
    sum += orbit.is_of_two_stars() && hierarchy.size == 2 ? farthest
                                                          : std::fmin(farthest, 3 * norm(orbit.state.at));
  }
  return sum;
}

/// Stores a multiple's stars, and what outsiders see of them.
MOTE_HOST_DEVICE void store_multiple(const HermiteState& state, int32_t node, const Hierarchy& hierarchy) {
  Multiple& multiple = state.multiples[node];
  for (int k = 0; k < hierarchy.size; ++k) {
    const TwoBodyState star = hierarchy.star(k);
    state.members[multiple.stars[k]] = {star.at, star.velocity, star.at, star.velocity,
                                        hierarchy.owed_angle[k]};
  }
  SymmetricTensor quadrupole;
  double slowest = HUGE_VAL;
  MOTE_ROLLED
  for (int k = 0; k + 1 < hierarchy.size; ++k) {
    const Hierarchy::Orbit& orbit = hierarchy.orbits[k];
    const auto [at, velocity] = orbit.state;
    const double rate = orbit.state.mean_motion(orbit.gm());
    slowest = std::fmin(slowest, rate);
    if (rate == 0) continue;
    // The mean of r r is a^2 (5 e e - j j + j^2) / 2, where e and j have the lengths e and sqrt(1 - e^2).
    const double axis = 1 / orbit.state.per_axis(orbit.gm());
    const double weight = orbit.reduced() / multiple.gm * axis * axis / 2;
    const Vec3d spin = cross(at, velocity);
    quadrupole.add_traceless(5 * weight, cross(velocity, spin) * (1 / orbit.gm()) - at * (1 / norm(at)));
    quadrupole.add_traceless(-weight / (orbit.gm() * axis), spin);
    const bool is_point = hierarchy.size > 2 && orbit.is_of_two_stars() &&
                          std::isfinite(multiple.around.nearest) &&
                          axis * 10 * state.rules.resolved_within < multiple.around.nearest;
    if (!is_point && slow_down_of(hierarchy, k, multiple.around, state.rules) == 1) continue;
    for (int star = 0; star < hierarchy.size; ++star) {
      MemberState& member = state.members[multiple.stars[star]];
      member.seen_at = scale_add(-orbit.lever(star), at, member.seen_at);
      member.seen_velocity = scale_add(-orbit.lever(star), velocity, member.seen_velocity);
    }
  }
  multiple.quadrupole = quadrupole;
  multiple.rate = slowest;
  multiple.extent =
      std::fmin(extent_of(hierarchy, ~0U),
                hierarchy.size == 2 && slowest == 0 ? norm(hierarchy.outermost().state.at) : HUGE_VAL);
  multiple.tick = state.clock->tick;
}

/// Brings a followed multiple to the time of the pass, or on a copy to that of the output.
MOTE_CALLED_ON_GPU bool follow_multiple(const HermiteState& state, MultipleTeam team, int32_t node,
                                        Hierarchy& hierarchy, double& stride) {
  RegularizedMotion motion(state, team, node, hierarchy);
  const bool is_done = motion.advance();
  stride = motion.stride;
  return is_done;
}

MOTE_HOST_DEVICE bool should_part(const HermiteState& state, const Multiple& multiple,
                                  const Hierarchy& hierarchy) {
  const Surroundings& around = multiple.around;
  if (around.nearest < 3 * multiple.extent ||
      tidal_ratio(around.strength, multiple.extent, multiple.gm) > 0.02 ||
      tidal_ratio(around.outside_strength, multiple.extent, multiple.gm) > 3 * state.rules.weak_tide)
    return true;
  const Hierarchy::Orbit& outer = hierarchy.outermost();
  return outer.state.per_axis(outer.gm()) <= 0 &&
         (hierarchy.size == 2 || (dot(outer.state.at, outer.state.velocity) > 0 &&
                                  norm(outer.state.at) > 8 * (extent_of(hierarchy, outer.first) +
                                                              extent_of(hierarchy, outer.second))));
}

/// The limits are stricter than those for parting, so that no multiple forms and parts at every step.
MOTE_HOST_DEVICE bool may_join(const HermiteState& state, const Surroundings& around, double extent,
                               double gm) {
  return around.nearest > 6 * extent && tidal_ratio(around.strength, extent, gm) < 0.002 &&
         tidal_ratio(around.outside_strength, extent, gm) < 0.3 * state.rules.weak_tide;
}

/// Finishes the step of a multiple's node, and returns the longest that the next may be.
MOTE_CALLED_ON_GPU double update_multiple(const HermiteState& state, int32_t node) {
  Multiple& multiple = state.multiples[node];
  const Surroundings& around = state.next_surroundings[node];
  Hierarchy hierarchy(state, node);
  const double dt = state.clock->since(multiple.tick);
  if (state.stars[node].is_followed == 0 && dt > 0)
    advance_in_mean_tide(multiple.gm, multiple.around.tide + around.tide, dt, hierarchy.orbits[0].state);
  multiple.around = around;
  store_multiple(state, node, hierarchy);
  // A new multiple takes one step first, or it could form and part for ever while no time goes by.
  if (state.stars[node].level != new_level && should_part(state, multiple, hierarchy))
    state.forces[node].wish = node;

  const double ratio = tidal_ratio(around.strength, multiple.extent, multiple.gm);
  const bool is_calm = multiple.size == 2 && ratio < state.rules.weak_tide &&
                       multiple.rate * around.time_scale > state.rules.resolved_within;
  state.stars[node].is_followed = is_calm ? 0 : 1;
  double longest = HUGE_VAL;
  for (int k = 0; k + 1 < hierarchy.size; ++k) {
    const Hierarchy::Orbit& orbit = hierarchy.orbits[k];
    const double rate = orbit.state.mean_motion(orbit.gm());
    const double passing = orbit.state.time_scale(orbit.gm());
    // The mean tide must change an orbit little in a step, and a followed one must not hold up the others
    // long.
    const double own = state.rules.keeps_paths ? passing / 4
                       : is_calm               ? 0.1 * state.eta / (ratio * rate)
                       : rate > 0              ? 50 * slow_down_of(hierarchy, k, around, state.rules) / rate
                                               : 4 * passing;
    longest = std::fmin(longest, own);
  }
  return longest;
}

/// Makes a node of some stars, whose states are relative to `center`.
MOTE_HOST_DEVICE void make_node(const HermiteState& state, const int32_t* stars, int count,
                                const NodeMotion& center, double radius) {
  const int32_t node = stars[0];
  double gm = 0;
  TwoBodyState mean;
  for (int k = 0; k < count; ++k) {
    const MemberState& member = state.members[stars[k]];
    const double own = state.stars[stars[k]].gm;
    gm += own;
    mean = {scale_add(own / gm, member.at - mean.at, mean.at),
            scale_add(own / gm, member.velocity - mean.velocity, mean.velocity)};
  }
  NodeMotion motion{center.position, center.lost, center.velocity + mean.velocity, {}, {}, center.tick};
  add_compensated(motion.position, motion.lost, mean.at);
  state.motions[node] = motion;
  state.forces[node] = {.radius = radius};
  Multiple multiple{.size = count, .gm = gm};
  for (int k = 0; k < count; ++k) {
    MemberState& member = state.members[stars[k]];
    member.at -= mean.at;
    member.velocity -= mean.velocity;
    multiple.stars[k] = stars[k];
    state.stars[stars[k]].multiple = count > 1 ? node : -1;
    state.stars[stars[k]].is_followed = 0;
    state.set_levels(stars[k], k == 0 ? new_level : no_level, k == 0 ? new_level : no_level);
  }
  if (count == 1) return;
  state.multiples[node] = multiple;
  store_multiple(state, node, Hierarchy(state, node));
}

/// Parts a multiple at its outermost orbit.
MOTE_HOST_DEVICE void part_multiple(const HermiteState& state, int32_t node) {
  Hierarchy hierarchy(state, node);
  for (int k = 0; k + 1 < hierarchy.size; ++k) hierarchy.settle(k);
  store_multiple(state, node, hierarchy);
  const std::array<int32_t, Multiple::most_stars> all = state.multiples[node].stars;
  const NodeMotion center = state.motions[node];
  const double radius = state.forces[node].radius;
  MOTE_ROLLED
  for (int side = 0; side < 2; ++side) {
    const uint32_t set = side == 0 ? hierarchy.outermost().first : hierarchy.outermost().second;
    std::array<int32_t, Multiple::most_stars> stars{};
    int count = 0;
    for (int k = 0; k < hierarchy.size; ++k) {
      if ((set >> k & 1) != 0) stars[count++] = all[k];
    }
    make_node(state, stars.data(), count, center, radius);
  }
}

/// Both nodes must have just ended a step, and the first must have the lower index.
MOTE_HOST_DEVICE void join_nodes(const HermiteState& state, int32_t node, int32_t other) {
  const NodeMotion center = state.motions[node];
  std::array<int32_t, Multiple::most_stars> stars{};
  int count = 0;
  MOTE_ROLLED
  for (int side = 0; side < 2; ++side) {
    const int32_t own = side == 0 ? node : other;
    const NodeMotion& motion = state.motions[own];
    const bool is_single = state.stars[own].multiple < 0;
    if (is_single) state.members[own] = {};
    for (int k = 0; k < state.size_of(own); ++k) {
      const int32_t star = is_single ? own : state.multiples[own].stars[k];
      state.members[star].at += (motion.position - center.position) + (motion.lost - center.lost);
      state.members[star].velocity += motion.velocity - center.velocity;
      int place = count++;
      for (; place > 0 && stars[place - 1] > star; --place) stars[place] = stars[place - 1];
      stars[place] = star;
    }
  }
  state.forces[other].wish = -1;
  make_node(state, stars.data(), count, center, state.forces[node].radius);
}

}  // namespace mote
