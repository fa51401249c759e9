// The minimiser is FIRE (Bitzek et al. 2006), with the half step back of Guenole et al. (2020). The box's
// strain is one more coordinate.
#pragma once

#include "kernels/ensembles/coupling.hpp"

namespace mote {

/// Every member is a double, so that a checkpoint can hold the state as an array.
struct FireState {
  static constexpr double first_steering = 0.25;

  double dt = 0, steering = first_steering, steps_downhill = 0;
  UpperTriangular rate;
  /// This step's move is x += retreat v; v = keep v + pull a; x += dt v.
  double retreat = 0, keep = 0, pull = 0;
};

struct FireRules {
  double tolerance = 0, max_dt = 0, max_move = 0, mv2_to_energy = 1;
  FreeStrains free;
  Vec3d pressure;
  double box_mass = 0;   ///< Zero if the box is fixed.
  double box_lever = 1;  ///< N times the spacing, which turns a push on the box into a force.
};

/// FIRE decides each replica's next move from these sums.
struct FireSums {
  const FireRules* rules;
  double tail_virial;
  const Totals* descent;
  const Totals* largest_force;
  StressSums stress;
  ChangingBoxes boxes;

  MOTE_HOST_DEVICE UpperTriangular push_on_box(int32_t replica) const {
    const FireRules& own = rules[replica];
    if (own.box_mass == 0) return {};
    const double volume = boxes.boxes[replica].volume();
    return own.free.excess(stress.virial(replica) + UpperTriangular::identity() * (tail_virial / volume),
                           own.pressure, volume);
  }
};

/// Runs over the replicas, and sets the abort flag when one first reaches its minimum.
struct TestFireConvergence {
  AbortFlag abort_flag;
  FireSums sums;
  int32_t* has_converged;

  MOTE_HOST_DEVICE void operator()(int32_t replica) const {
    const FireRules& rules = sums.rules[replica];
    const UpperTriangular push = sums.push_on_box(replica);
    const double largest2 = std::fmax(sums.largest_force[replica][0] * square(rules.mv2_to_energy),
                                      push.dot_with(push) / square(rules.box_lever));
    if (has_converged[replica] != 0 || !(largest2 <= square(rules.tolerance))) return;
    has_converged[replica] = 1;
    abort_flag.halt(Halt::goal);
  }
};

/// Plans each replica's next move.
struct AdaptFire {
  FireSums sums;
  FireState* states;

  MOTE_HOST_DEVICE void operator()(int32_t replica) const {
    const FireRules& rules = sums.rules[replica];
    const Totals& descent = sums.descent[replica];
    const UpperTriangular push = sums.push_on_box(replica);
    const UpperTriangular box_acceleration =
        push * (rules.box_mass > 0 ? 1 / (rules.box_mass * rules.mv2_to_energy) : 0);
    FireState next = states[replica];
    plan(next, rules.max_dt, descent[0] + rules.box_mass * box_acceleration.dot_with(next.rate),
         descent[1] + rules.box_mass * next.rate.dot_with(next.rate),
         descent[2] + rules.box_mass * box_acceleration.dot_with(box_acceleration));
    if (rules.box_mass > 0) {
      constexpr double max_strain = 0.002;
      const UpperTriangular back = next.rate * next.retreat;
      next.rate = next.rate * next.keep + box_acceleration * next.pull;
      next.rate =
          next.rate * std::fmin(1.0, max_strain / (next.dt * std::sqrt(next.rate.dot_with(next.rate))));
      sums.boxes.strain(replica, back + next.rate * next.dt);
    }
    states[replica] = next;
  }

  MOTE_HOST_DEVICE static void plan(FireState& next, double max_dt, double power, double speed2,
                                    double acceleration2) {
    constexpr double patience = 5;
    const bool is_uphill = power < 0;
    next.retreat = is_uphill ? -next.dt / 2 : 0;
    if (is_uphill) {
      next.dt = std::fmax(next.dt / 2, 1e-4 * max_dt);
      next.steering = FireState::first_steering;
      next.steps_downhill = power = speed2 = 0;
    } else if (++next.steps_downhill > patience) {
      next.dt = std::fmin(1.1 * next.dt, max_dt);
      next.steering *= 0.99;
    }
    const double kicked2 = speed2 + next.dt * (2 * power + next.dt * acceleration2);
    // A force that is not finite must spoil only its own particle's move, which then reports it.
    const double ratio = std::sqrt(kicked2 / acceleration2);
    next.keep = is_uphill ? 0 : 1 - next.steering;
    next.pull = (1 - next.steering) * next.dt + next.steering * (std::isfinite(ratio) ? ratio : 0);
  }
};

template <class Real>
struct MoveFire {
  AbortFlag abort_flag;
  Descent descent;
  const FireState* states;
  const BoxStep* boxes;
  double max_move;
  DisplacementTest<Real> lists;

  /// Returns the particle's next position, and sets `velocity` to its next velocity.
  MOTE_HOST_DEVICE Vec3d moved(int32_t i, Vec3d position, Vec3d& velocity) const {
    const int32_t replica = descent.particles.replica_of(i);
    const FireState& plan = states[replica];
    const Vec3d before = descent.velocity(i);
    velocity = limited(before * plan.keep + descent.acceleration(i) * plan.pull, max_move / plan.dt);
    return boxes[replica].leave(boxes[replica].enter(position) + before * plan.retreat + velocity * plan.dt);
  }

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t replica = descent.particles.replica_of(i);
    Vec3d velocity;
    const Vec3d position = moved(i, descent.particles.position.load(i), velocity);
    if (!std::isfinite(norm2(velocity))) return report_blow_up(abort_flag, descent.particles, i, replica);
    descent.velocity(i) = velocity;
    place(abort_flag, descent.particles, lists, boxes[replica], i, position);
  }
};

}  // namespace mote
