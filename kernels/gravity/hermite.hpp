// This is the fourth-order Hermite scheme with block steps (Makino & Aarseth 1992). The clock lives on the
// device, so the host queues block steps without knowing their times or which bodies they move.
#pragma once

#include "kernels/core/control.hpp"
#include "kernels/gravity/one_sided_sum.hpp"

namespace mote {

/// A body on level l takes 2^l steps in a cycle, at whose end all bodies are synchronised.
constexpr int hermite_levels = 60;
constexpr int64_t ticks_per_cycle = int64_t{1} << hermite_levels;

struct HermiteClock {
  double first_time = 0;
  double cycle_time = 0;
  int64_t cycles = 0, tick = 0, step = 0;
  int64_t goal_step = 0;
  double goal_time = 0;
  int64_t next_tick = 0;  ///< Of the step under way.
  int32_t least_level = 0;
  int32_t shortest_start = 0;  ///< Minus the binary exponent of the shortest time scale at the start.
  int32_t population[hermite_levels + 1] = {};

  MOTE_HOST_DEVICE double duration(int64_t ticks) const {
    return static_cast<double>(ticks) * (cycle_time / ticks_per_cycle);
  }
  MOTE_HOST_DEVICE double time_at(int64_t ticks) const {
    return first_time + (static_cast<double>(cycles) * cycle_time + duration(ticks));
  }
};

/// Bodies are in the one-sided sum's order, each at the end of its own last step.
struct HermiteState {
  static constexpr int derivatives = 7;
  /// The arrays are position, velocity, acceleration, jerk, snap, crackle, and the position's rounding error.
  double* data = nullptr;
  std::span<int64_t> ticks;
  std::span<int32_t> levels;
  HermiteClock* clock = nullptr;
  OneSidedSum query;
  std::span<const ExternalPotential> external;

  MOTE_HOST_DEVICE Vec3Array<double> derivative(int n) const {
    return {data + 3 * n * ticks.size(), ticks.size()};
  }

  /// Predicts by Taylor series that use the derivatives up to `Highest`.
  template <int Highest>
  MOTE_HOST_DEVICE void predict(int32_t body, double dt, Vec3d& position, Vec3d& velocity) const {
    position = velocity = derivative(Highest).load(body);
    for (int n = Highest - 1; n > 0; --n) {
      const Vec3d value = derivative(n).load(body);
      position = scale_add(dt * (1.0 / (n + 1)), position, value);
      velocity = scale_add(dt * (1.0 / n), velocity, value);
    }
    position = derivative(0).load(body) + scale_add(dt, position, derivative(6).load(body));
  }

  MOTE_HOST_DEVICE GravityAtBody field_at(int32_t place) const {
    const MovingBody& body = query.bodies[query.targets[place]];
    GravityAtBody field = query.total(place);
    field += external_field(external, body.at, body.velocity);
    return field;
  }
};

/// Sets the first derivatives, after a one-sided sum with every body as a target.
struct StartHermite {
  HermiteState state;

  MOTE_HOST_DEVICE void operator()(int32_t place) const {
    const int32_t body = state.query.targets[place];
    const GravityAtBody field = state.field_at(place);
    const Vec3d values[HermiteState::derivatives] = {
        state.query.bodies[body].at, state.query.bodies[body].velocity, field.acceleration, field.jerk};
    for (int n = 0; n < HermiteState::derivatives; ++n) state.derivative(n).store(body, values[n]);
    state.ticks[body] = 0;
    // A body at rest has no jerk, and one in balance has no acceleration, so neither time scale serves alone.
    const double speed = std::sqrt(std::abs(field.potential));
    const double pull = norm(field.acceleration);
    const double jerk = norm(field.jerk);
    const double scale = std::fmin(speed / pull, std::fmax(pull / jerk, 1e-3 * std::sqrt(speed / jerk)));
    if (scale > 0 && std::isfinite(scale)) atomic_max(state.clock->shortest_start, -std::ilogb(scale));
  }
};

/// Advances the clock by one block step, or sets the abort flag if that would pass the goal.
struct PlanHermiteStep {
  AbortFlag abort_flag;
  HermiteState state;

  MOTE_HOST_DEVICE void operator()(int32_t /*index*/) const {
    HermiteClock& clock = *state.clock;
    int deepest = hermite_levels;
    while (clock.population[deepest] == 0) --deepest;
    const int64_t next = clock.tick + (ticks_per_cycle >> deepest);
    if (clock.step == clock.goal_step || clock.time_at(next) > clock.goal_time)
      return abort_flag.halt(Halt::goal);
    clock.least_level = leading_zeros(static_cast<uint64_t>(next & -next)) - (63 - hermite_levels);
    clock.next_tick = next;
    clock.tick = next % ticks_per_cycle;
    clock.cycles += next / ticks_per_cycle;
    ++clock.step;
    *state.query.target_count = 0;
  }
};

/// Predicts every body and lists the active ones. A stage ends with one step for all, `beyond` the tick.
struct PredictHermite {
  HermiteState state;
  double beyond = 0;

  MOTE_HOST_DEVICE void operator()(int32_t body) const {
    const double dt = state.clock->duration(state.clock->next_tick - state.ticks[body]) + beyond;
    state.predict<3>(body, dt, state.query.bodies[body].at, state.query.bodies[body].velocity);
    if (state.levels[body] >= state.clock->least_level) state.query.add_target(body);
  }
};

/// Runs over the capacity of the list of targets, since only the device knows its length.
struct CorrectHermite {
  AbortFlag abort_flag;
  HermiteState state;
  double eta = 0;
  double beyond = 0;

  MOTE_HOST_DEVICE void operator()(int32_t place) const {
    if (place >= *state.query.target_count) return;
    const int32_t body = state.query.targets[place];
    const HermiteClock& clock = *state.clock;
    const double dt = clock.duration(clock.next_tick - state.ticks[body]) + beyond;
    const GravityAtBody now = state.field_at(place);
    const Vec3d old_velocity = state.derivative(1).load(body);
    const Vec3d old_acceleration = state.derivative(2).load(body);
    const Vec3d old_jerk = state.derivative(3).load(body);
    const Vec3d fall = old_acceleration - now.acceleration;
    const Vec3d velocity =
        old_velocity + ((old_acceleration + now.acceleration) * 0.5 + (old_jerk - now.jerk) * (dt / 12)) * dt;
    // The last term makes the position exact for the same quintic as the velocity.
    const Vec3d travel =
        ((old_velocity + velocity) * 0.5 + (fall * 0.1 + (old_jerk + now.jerk) * (dt / 120)) * dt) * dt;
    const Vec3d crackle = (fall * 12 + (old_jerk + now.jerk) * (6 * dt)) * (1 / (dt * dt * dt));
    const Vec3d snap = (fall * 6 + (old_jerk * 2 + now.jerk * 4) * dt) * (1 / (dt * dt));
    const int level = beyond > 0 ? state.levels[body] : next_level(state.levels[body], now, snap, crackle);
    if (!std::isfinite(norm2(velocity)) || level > hermite_levels) {
      atomic_min(abort_flag.control->culprit, body);
      return abort_flag.halt(Halt::blow_up);
    }
    // Rounding the positions would otherwise be the largest error of a close encounter.
    Vec3d position = state.derivative(0).load(body);
    Vec3d lost = state.derivative(6).load(body);
    add_compensated(position, lost, travel);
    const Vec3d values[HermiteState::derivatives] = {position, velocity, now.acceleration, now.jerk, snap,
                                                     crackle,  lost};
    for (int n = 0; n < HermiteState::derivatives; ++n) state.derivative(n).store(body, values[n]);
    state.ticks[body] = clock.tick;
    if (level == state.levels[body]) return;
    atomic_fetch_add(state.clock->population[state.levels[body]], -1);
    atomic_fetch_add(state.clock->population[level], 1);
    state.levels[body] = level;
  }

  /// This is Aarseth's criterion. A step may at most double, and only where the longer one can begin.
  MOTE_HOST_DEVICE int next_level(int level, const GravityAtBody& now, Vec3d snap, Vec3d crackle) const {
    const double pull = norm(now.acceleration);
    const double step2 =
        eta * (pull * norm(snap) + norm2(now.jerk)) / (norm(now.jerk) * norm(crackle) + norm2(snap));
    // Where forces cancel exactly only rounding is left, whose derivatives would shorten the step without
    // end.
    const double dt = state.clock->duration(ticks_per_cycle >> level);
    const bool is_noise = norm(snap) * dt * dt * dt < 1e-16 * std::sqrt(std::abs(now.potential));
    level = level > state.clock->least_level ? level - 1 : level;
    while (!is_noise && level <= hermite_levels &&
           square(state.clock->duration(ticks_per_cycle >> level)) > step2)
      ++level;
    return level;
  }
};

/// Predicts each body to `beyond` the clock's tick, and writes that to the particles for output.
struct PresentHermite {
  HermiteState state;
  ParticleView particles;
  std::span<const int32_t> body_of_tag;
  double beyond = 0;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t body = body_of_tag[particles.tag[i]];
    Vec3d position;
    Vec3d velocity;
    const double dt = state.clock->duration(state.clock->tick - state.ticks[body]) + beyond;
    if (dt != 0) {
      state.predict<5>(body, dt, position, velocity);
    } else {
      position = state.derivative(0).load(body);
      velocity = state.derivative(1).load(body);
    }
    particles.position.store(i, position);
    particles.velocity.store(i, velocity);
  }
};

}  // namespace mote
