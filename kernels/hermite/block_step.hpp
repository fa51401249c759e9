// The operations of one pass, in their order. The sum over all stars for the regular steps follows the
// second.
#pragma once

#include "kernels/hermite/node_step.hpp"

namespace mote {

/// Puts every star at its particle, as a new node.
struct StartHermite {
  HermiteState state;
  ParticleView particles;
  std::span<const int32_t> star_of_tag;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    state.motions[star_of_tag[particles.tag[i]]] = {
        particles.position.load(i), {}, particles.velocity.load(i)};
  }
};

/// Advances the clock by one block step, or sets the abort flag if that would pass the goal. New nodes come
/// first.
struct PlanHermitePass {
  AbortFlag abort_flag;
  HermiteState state;

  MOTE_HOST_DEVICE void operator()(int32_t thread) const {
    const NeighborTeam team(thread);
    HermiteClock& clock = *state.clock;
    int deepest = 0;
    int deepest_regular = 0;
    for (int level = team.first(); level <= new_level; level += NeighborTeam::size) {
      deepest = clock.population[level] > 0 ? level : deepest;
      deepest_regular = clock.regular_population[level] > 0 ? level : deepest_regular;
    }
    deepest = -team.smallest(-deepest);
    deepest_regular = -team.smallest(-deepest_regular);
    if (!team.leads()) return;
    clock.next_tick = clock.tick;
    clock.least_level = new_level;
    if (deepest < new_level) {
      const int64_t next = clock.tick + (ticks_per_cycle >> deepest);
      if (clock.step == clock.goal_step || clock.time_at(next) > clock.goal_time)
        return abort_flag.halt(Halt::goal);
      clock.next_tick = next;
      clock.tick = next % ticks_per_cycle;
      clock.cycles += next / ticks_per_cycle;
      clock.least_level = clock.aligned_level();
      ++clock.step;
    }
    clock.has_regular_steps = state.lists != nullptr && deepest_regular >= clock.least_level;
    clock.active = clock.followed = *state.query.target_count = 0;
  }
};

/// Lists the nodes that step, and the multiples that must be brought up to date. If a sum over all stars is
/// due, it predicts them all.
struct SelectNodes {
  HermiteState state;

  MOTE_HOST_DEVICE void operator()(int32_t index) const {
    HermiteClock& clock = *state.clock;
    const Star star = state.stars[index];
    const bool is_active = star.level >= clock.least_level;
    if (is_active) state.active[atomic_fetch_add(clock.active, 1)] = index;
    if (star.is_followed != 0 && clock.least_level < new_level && (is_active || is_wanted(index)))
      state.followed[atomic_fetch_add(clock.followed, 1)] = index;
    if (state.predicted != nullptr && index < state.sources && star.level != no_level)
      state.predicted[index] = state.predict(index);
    if (!clock.has_regular_steps) return;
    const Predicted own = state.predict(star.multiple < 0 ? index : star.multiple);
    state.query.bodies[index].at = own.at();
    state.query.bodies[index].velocity = own.velocity;
    if (star.regular_level < clock.least_level) return;
    const double horizon = star.level == new_level ? 0 : clock.step_on(state.forces[index].usual_level);
    const double radius2 = square(state.forces[index].radius) + (state.query.is_spline ? 0 : star.softening);
    state.query.searches[index] = {radius2, 2 * horizon, 0, state.query.add_target(index)};
  }

  /// A perturber can be predicted only within its own step, and outsiders cannot predict three stars at all.
  MOTE_HOST_DEVICE bool is_wanted(int32_t node) const {
    bool found = state.multiples[node].size > 2;
    state.for_each_perturber(node, [&](int32_t star) {
      found |= state.stars[state.node_of(star)].level >= state.clock->least_level;
    });
    return found;
  }
};

MOTE_HOST_DEVICE void report_blown_up_node(AbortFlag abort_flag, int32_t node) {
  atomic_min(abort_flag.control->culprit, node);
  abort_flag.halt(Halt::blow_up);
}

/// Only the device knows the length of a list, so these operations give each of `teams` teams a share of it.
struct FollowMultiples {
  AbortFlag abort_flag;
  HermiteState state;
  int32_t teams = 0;

  MOTE_HOST_DEVICE void operator()(int32_t thread) const {
    // The teams of one warp would hold each other up, so only the first of each works.
    const NeighborTeam warp(thread);
    if (warp.member >= MultipleTeam::size) return;
    const MultipleTeam team(thread);
    for (int32_t place = warp.index; place < state.clock->followed; place += teams) {
      const int32_t node = state.followed[place];
      Hierarchy hierarchy(state, node);
      double stride = 0;
      if (!follow_multiple(state, team, node, hierarchy, stride))
        return report_blown_up_node(abort_flag, node);
      team.wait();
      if (!team.leads()) continue;
      state.multiples[node].stride = stride;
      store_multiple(state, node, hierarchy);
    }
  }
};

struct StepNodes {
  HermiteState state;
  int32_t teams = 0;

  MOTE_HOST_DEVICE void operator()(int32_t thread) const {
    const NeighborTeam team(thread);
    for (int32_t place = team.index; place < state.clock->active; place += teams)
      NodeStep(state, team, state.active[place]).take();
  }
};

struct CommitNodes {
  AbortFlag abort_flag;
  HermiteState state;
  int32_t teams = 0;

  MOTE_HOST_DEVICE void operator()(int32_t thread) const {
    for (int32_t place = thread; place < state.clock->active; place += teams) {
      if (!NodeStep::commit(state, state.active[place]))
        report_blown_up_node(abort_flag, state.active[place]);
    }
  }
};

/// Two nodes join if each has just ended a step with the wish for the other.
struct RegroupNodes {
  HermiteState state;
  int32_t teams = 0;

  MOTE_HOST_DEVICE void operator()(int32_t thread) const {
    for (int32_t place = thread; place < state.clock->active; place += teams) {
      const int32_t node = state.active[place];
      const int32_t other = state.forces[node].wish;
      if (other == node) part_multiple(state, node);
      if (other > node && state.forces[other].wish == node && state.motions[other].tick == state.clock->tick)
        join_nodes(state, node, other);
    }
  }
};

/// Writes each star to its particle, for the time of the pass. No state changes.
struct PresentHermite {
  HermiteState state;
  ParticleView particles;
  std::span<const int32_t> particle_of_star;
  bool takes_multiples = false;  ///< Then a team takes each source, and otherwise a thread each single star.

  MOTE_HOST_DEVICE void operator()(int32_t thread) const {
    const MultipleTeam team(thread);
    const int32_t node = takes_multiples ? team.index : thread;
    if (state.stars[node].multiple != (takes_multiples ? node : -1)) return;
    const NodeForces& forces = state.forces[node];
    const double dt = state.clock->since(state.motions[node].tick);
    Predicted center = state.predict(node);
    center.travel += scale_add(dt / 5, forces.crackle, forces.snap) * (square(dt * dt) / 24);
    center.velocity += scale_add(dt / 4, forces.crackle, forces.snap) * (dt * dt * dt / 6);
    if (!takes_multiples) return write(node, center, {});
    const Multiple& multiple = state.multiples[node];
    Hierarchy hierarchy(state, node);
    double stride = 0;
    if (state.stars[node].is_followed != 0) {
      follow_multiple(state, team, node, hierarchy, stride);
    } else if (const double since = state.clock->since(multiple.tick); since > 0) {
      advance_in_mean_tide(multiple.gm, multiple.around.tide + multiple.around.tide, since,
                           hierarchy.orbits[0].state);
    }
    for (int k = 0; k + 1 < multiple.size; ++k) hierarchy.settle(k);
    for (int k = team.first(); k < multiple.size; k += MultipleTeam::size)
      write(multiple.stars[k], center, hierarchy.star(k));
  }

  MOTE_HOST_DEVICE void write(int32_t star, const Predicted& center, const TwoBodyState& offset) const {
    particles.position.store(particle_of_star[star], center.base + (center.travel + offset.at));
    particles.velocity.store(particle_of_star[star], center.velocity + offset.velocity);
  }
};

}  // namespace mote
