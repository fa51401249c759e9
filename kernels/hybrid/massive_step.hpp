// The parts of a step of the bodies with mass, in their order. One team runs them all for a small system, and
// a launch runs each for a large one.
#pragma once

#include "kernels/hybrid/forecast.hpp"
#include "kernels/hybrid/groups.hpp"

namespace mote {

/// Gives a body half a step of the added forces, and returns the change in the star's velocity.
MOTE_HOST_DEVICE Vec3d kick_by_added_forces(const HybridSystem& system, int32_t slot, Sphere& body,
                                            const Sphere& star, bool closes) {
  const AddedKicks& added = system.added;
  const double half = system.status->dt / 2;
  const double constant = system.rules.constant;
  const Vec3d outside =
      external_field(added.external, star.at + body.at, {}, system.time() + (closes ? 2 * half : 0))
          .acceleration;
  CentralForces::Pair pair;
  // Forces that depend on the velocity take that at the middle of the kick, which keeps it symmetric.
  MOTE_ROLLED
  for (int turn = 0; turn < 2; ++turn) {
    const Vec3d velocity = scale_add(half / 2, pair.of_body - pair.of_center, body.velocity - star.velocity);
    pair = added.central.between(slot, constant * body.mass, constant * star.mass, body.at,
                                 velocity * added.direction);
  }
  body.velocity = scale_add(half, pair.of_body + outside, body.velocity);
  return pair.of_center * half;
}

MOTE_HOST_DEVICE Vec3d kick_slot_by_added_forces(const HybridSystem& system, int32_t slot, bool closes) {
  Sphere& body = system.bodies[slot];
  return slot == 0 || HybridSystem::is_gone(body)
             ? Vec3d{}
             : kick_by_added_forces(system, slot, body, system.bodies[0], closes);
}

MOTE_HOST_DEVICE void kick_star_by_added_forces(const HybridSystem& system, Vec3d reaction, bool closes) {
  Sphere& star = system.bodies[0];
  const double dt = system.status->dt;
  const Vec3d outside =
      external_field(system.added.external, star.at, {}, system.time() + (closes ? dt : 0)).acceleration;
  star.velocity += scale_add(dt / 2, outside, reaction);
}

MOTE_HOST_DEVICE void open_step(const HybridSystem& system, int32_t slot) {
  Sphere body = system.bodies[slot];
  Forecast forecast;
  if (slot > 0 && !HybridSystem::is_gone(body)) {
    forecast = forecast_of(system, body, system.hill[slot], system.bodies[0]);
    if (forecast.is_unresolved) system.halt(HybridStatus::unresolved, slot);
    body.velocity = scale_add(system.status->dt / 2, system.acceleration[slot], body.velocity);
  }
  system.notes[slot] = {forecast, body, forecast.is_near_star ? 1 : 0};
}

/// Joins a body's group with that of each source before it that it meets.
MOTE_HOST_DEVICE void meet_sources(const HybridSystem& system, int32_t slot) {
  if (system.bodies[slot].mass == 0) return;
  const Forecast own = system.notes[slot].forecast;
  const int32_t end = slot < system.sources ? slot : system.sources;
  for (int32_t other = 1; other < end; ++other) {
    if (system.notes[other].forecast.meets(own) && system.bodies[other].mass > 0) system.join(slot, other);
  }
}

/// Adds a body to its root's list. Returns the root if that was empty before, and otherwise -1.
MOTE_HOST_DEVICE int32_t enlist(const HybridSystem& system, int32_t slot) {
  if (system.notes[slot].parent_plus_one == 0) return -1;
  const int32_t root = system.root_of(slot);
  system.notes[slot].next_other = atomic_exchange(system.notes[root].first_other, slot);
  return atomic_fetch_add(system.notes[root].others, 1) == 0 ? root : -1;
}

/// `body` is the slot's, after its opening kick or after its drift.
MOTE_HOST_DEVICE void add_to_sums(const HybridSystem& system, int32_t slot, const Sphere& body,
                                  StepSums& sums) {
  if (slot == 0 || body.mass == 0) return;
  if (system.root_of(slot) == 0) return sums.inner.add(body);
  sums.outer.add(body);
  const double inverse = quick_reciprocal_sqrt(norm2(body.at));
  sums.pull = scale_add(body.mass * inverse * (inverse * inverse), body.at, sums.pull);
}

/// Drifts the star's group, and works out the frame in which the outer bodies drift. The star moves within
/// its group, and that against the outer bodies. They take half of both motions before their drift and half
/// after.
template <class Team>
MOTE_HOST_DEVICE void drift_star_group(const HybridSystem& system, const Team& team, const StepSums& sums) {
  StepFrame& frame = system.status->frame;
  const double half = system.status->dt / 2;
  const Sphere star = system.notes[0].kicked;
  const double group_mass = star.mass + sums.inner.mass;
  const Vec3d drift = (star.velocity * star.mass + sums.inner.momentum + sums.outer.momentum) *
                      (1 / (group_mass + sums.outer.mass));
  if (team.leads()) {
    frame.drift = drift;
    frame.star_before = star;
    frame.star_kick_before = sums.pull * (system.rules.constant * half);
  }
  team.wait();
  const Vec3d moment = system.notes[0].others > 0 ? team.sum(drift_group(system, team, 0)) : Vec3d{};
  if (team.leads()) {
    frame.group_mass = group_mass;
    frame.shift = (sums.inner.moment - moment) * (1 / group_mass);
    frame.first_moment = sums.inner.moment + sums.outer.moment;
    frame.first_jump =
        (sums.outer.momentum - drift * sums.outer.mass) * (half / group_mass) - frame.shift * 0.5;
    frame.gm = system.rules.constant * (star.mass + system.bodies[0].mass) / 2;
  }
  team.wait();
}

MOTE_HOST_DEVICE void drift_alone(const HybridSystem& system, int32_t slot) {
  const StepNotes& notes = system.notes[slot];
  if (slot == 0 || notes.parent_plus_one != 0 || notes.others > 0 || HybridSystem::is_gone(notes.kicked))
    return;
  const StepFrame& frame = system.status->frame;
  Vec3d at = notes.kicked.at + frame.first_jump;
  Vec3d velocity = notes.kicked.velocity - frame.drift;
  kepler_drift(frame.gm, system.status->dt, at, velocity);
  system.bodies[slot].at = at;
  system.bodies[slot].velocity = velocity;
}

/// Ends the drift. The star's velocity is whatever keeps the momentum.
MOTE_HOST_DEVICE void land(const HybridSystem& system, int32_t slot, const StepSums& sums) {
  const MassSums& outer = sums.outer;
  StepFrame& frame = system.status->frame;
  Sphere& body = system.bodies[slot];
  if (HybridSystem::is_gone(body)) return;
  const double dt = system.status->dt;
  const double per_mass = 1 / frame.group_mass;
  const Vec3d jump = outer.momentum * (dt / 2 * per_mass) - frame.shift * 0.5;
  if (system.root_of(slot) != 0) {
    body.at += jump;
    body.velocity += frame.drift;
    return;
  }
  const Vec3d star_kick = sums.pull * (system.rules.constant * dt / 2);
  const Vec3d star_velocity =
      frame.drift - (sums.inner.momentum - star_kick * sums.inner.mass + outer.momentum) * per_mass;
  if (slot > 0) {
    body.velocity += star_velocity - star_kick;
    return;
  }
  const Vec3d moment = sums.inner.moment + outer.moment + jump * outer.mass;
  body.at = frame.star_before.at +
            (frame.drift * dt - (moment - frame.first_moment) * (1 / (frame.group_mass + outer.mass)));
  body.velocity = star_velocity;
  frame.star_after = body;
  frame.star_kick_after = star_kick;
  frame.last_jump = jump;
}

/// A group escapes together, or a moon could be left with the speed of its orbit.
MOTE_HOST_DEVICE bool is_to_remove(const HybridSystem& system, int32_t slot, Vec3d at) {
  const HybridRules& rules = system.rules;
  if (rules.removal_distance == 0) return false;
  const int32_t root = slot < system.massive ? system.root_of(slot) : slot;
  return root != 0 && norm2(root == slot ? at : system.bodies[root].at) > square(rules.removal_distance) &&
         (system.status->step + 1) % rules.removal_every == 0;
}

/// Tests a body that has finished its step, which began at `from`.
MOTE_HOST_DEVICE void check_body(const HybridSystem& system, int32_t slot, const Sphere& body, Vec3d from) {
  const HybridRules& rules = system.rules;
  if (!std::isfinite(norm2(body.velocity) + norm2(body.at))) return system.halt(HybridStatus::blow_up, slot);
  const double limit2 = square(rules.until_escape);
  if (limit2 == 0 || norm2(body.at) <= limit2 || (rules.excuses_escaped && norm2(from) > limit2)) return;
  system.report({.kind = BodyEvent::Kind::condition, .distance = norm(body.at)}, slot, slot);
}

MOTE_HOST_DEVICE Vec3d pull_of_sources_now(const HybridSystem& system, int32_t slot, Vec3d at) {
  return system.pull_of_sources(slot, at,
                                [&](int32_t other) -> const Sphere& { return system.bodies[other]; });
}

/// Returns one team member's share of the small bodies' pull on a source.
MOTE_HOST_DEVICE Vec3d pull_of_small(const HybridSystem& system, int32_t slot, int32_t first,
                                     int32_t stride) {
  Vec3d sum;
  for (int32_t other = system.sources + first; other < system.massive; other += stride) {
    const Sphere& small = system.bodies[other];
    const Vec3d apart = small.at - system.bodies[slot].at;
    const double inverse = quick_reciprocal_sqrt(small.mass > 0 ? norm2(apart) : 1e300);
    sum = scale_add(small.mass * inverse * (inverse * inverse), apart, sum);
  }
  return sum * system.rules.constant;
}

/// Keeps the acceleration for the next step, and gives the closing kick unless the stage is only starting.
MOTE_HOST_DEVICE void close_step(const HybridSystem& system, int32_t slot, Vec3d acceleration, bool kicks) {
  Sphere& body = system.bodies[slot];
  system.acceleration[slot] = acceleration;
  if (!kicks) return;
  body.velocity = scale_add(system.status->dt / 2, acceleration, body.velocity);
  check_body(system, slot, body, system.notes[slot].kicked.at);
  if (is_to_remove(system, slot, body.at)) atomic_max(system.status->escaping, 1);
}

/// `depth` is minus the potential of the bodies that pull on it.
MOTE_HOST_DEVICE void remove_escaper(const HybridSystem& system, int32_t slot, Sphere& body, double depth) {
  const double dt = system.status->dt;
  const Vec3d at = system.bodies[0].at + body.at;
  const Vec3d momentum = body.velocity * body.mass;
  const double outside = body.mass > 0 && system.added.is_on
                             ? external_field(system.added.external, at, {}, system.time() + dt).potential
                             : 0;
  system.report({.kind = BodyEvent::Kind::escape,
                 .time = dt,
                 .position = at,
                 .velocity = body.velocity,
                 .mass = body.mass,
                 .lost = {dot(momentum, body.velocity) / 2 + body.mass * (outside - depth), momentum,
                          cross(at, momentum)}},
                slot, slot);
  HybridSystem::take_out(body);
}

template <class Team>
MOTE_HOST_DEVICE void remove_escapers(const HybridSystem& system, const Team& team) {
  for (int32_t slot = 0; true;) {
    int32_t next = slot + 1 + team.first();
    while (next < system.massive &&
           (system.bodies[next].mass == 0 || !is_to_remove(system, next, system.bodies[next].at)))
      next += Team::size;
    slot = team.smallest(next);
    if (slot >= system.massive) return;
    const Vec3d at = system.bodies[slot].at;
    double depth = 0;
    for (int32_t other = team.first(); other < (slot < system.sources ? system.massive : system.sources);
         other += Team::size) {
      const Sphere& seen = system.bodies[other];
      if (other != slot && seen.mass > 0) depth += seen.mass / norm(other == 0 ? at : seen.at - at);
    }
    depth = team.sum(depth);
    if (team.leads()) remove_escaper(system, slot, system.bodies[slot], system.rules.constant * depth);
    team.wait();
  }
}

/// This follows the step of the massless bodies. Returns whether another step is to be taken.
template <class Team>
MOTE_HOST_DEVICE bool finish_step(const HybridSystem& system, const Team& team) {
  HybridStatus& status = *system.status;
  if (status.escaping != 0) remove_escapers(system, team);
  team.wait();
  if (team.leads()) {
    ++status.step;
    status.groups = status.wide = status.pool_used = status.escaping = 0;
    status.waiting = {};
    if (status.living <= system.rules.until_bodies) status.halts |= HybridStatus::condition;
  }
  return team.any(team.leads() && status.halts == 0 && status.step < status.goal_step);
}

}  // namespace mote
