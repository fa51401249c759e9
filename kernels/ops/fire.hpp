// FIRE (Bitzek et al. 2006, with the retreat of Guenole et al. 2020). The box's strain is one more
// coordinate.
#pragma once

#include "kernels/ops/coupling.hpp"

namespace mote {

/// All doubles, so that a checkpoint can hold it as an array.
struct FireState {
  static constexpr double first_steering = 0.25;

  double dt = 0, steering = first_steering, steps_downhill = 0;
  Triangle rate;
  /// This step's move: x += retreat v; v = keep v + pull a; x += dt v.
  double retreat = 0, keep = 0, pull = 0;
};

struct FireRules {
  double tolerance = 0, max_dt = 0, max_move = 0, mv2_to_energy = 1;
  FreeStrains free;
  Vec3d pressure;
  double box_mass = 0;   ///< Zero if the box is fixed.
  double box_lever = 1;  ///< N times the spacing, which turns a push on the box into a force.
};

/// Once. Halts at the minimum, or else plans the move.
struct SteerFire {
  Gate gate;
  FireRules rules;
  double tail_virial;
  const Totals* sums;  ///< Of SumDescent, then of FindLargestForce.
  StressSums stress;
  bool moves;
  FireState* state;
  ChangingBoxes boxes;

  MOTE_HOST_DEVICE void operator()(int32_t /*index*/) const {
    Triangle push;
    if (rules.box_mass > 0) {
      const double volume = boxes.boxes[0].volume();
      push = rules.free.excess(stress.virial(0) + Triangle::identity() * (tail_virial / volume),
                               rules.pressure, volume);
    }
    const double largest2 =
        std::fmax(sums[1][0] * square(rules.mv2_to_energy), push.dot_with(push) / square(rules.box_lever));
    if (largest2 <= square(rules.tolerance)) return gate.halt(Halt::goal);
    if (!moves) return;
    const Triangle box_acceleration =
        push * (rules.box_mass > 0 ? 1 / (rules.box_mass * rules.mv2_to_energy) : 0);
    FireState next = *state;
    plan(next, sums[0][0] + rules.box_mass * box_acceleration.dot_with(next.rate),
         sums[0][1] + rules.box_mass * next.rate.dot_with(next.rate),
         sums[0][2] + rules.box_mass * box_acceleration.dot_with(box_acceleration));
    if (rules.box_mass > 0) {
      constexpr double max_strain = 0.002;
      const Triangle back = next.rate * next.retreat;
      next.rate = next.rate * next.keep + box_acceleration * next.pull;
      next.rate =
          next.rate * std::fmin(1.0, max_strain / (next.dt * std::sqrt(next.rate.dot_with(next.rate))));
      boxes.strain(0, back + next.rate * next.dt);
    }
    *state = next;
  }

  MOTE_HOST_DEVICE void plan(FireState& next, double power, double speed2, double acceleration2) const {
    constexpr double patience = 5;
    const bool is_uphill = power < 0;
    next.retreat = is_uphill ? -next.dt / 2 : 0;
    if (is_uphill) {
      next.dt = std::fmax(next.dt / 2, 1e-4 * rules.max_dt);
      next.steering = FireState::first_steering;
      next.steps_downhill = power = speed2 = 0;
    } else if (++next.steps_downhill > patience) {
      next.dt = std::fmin(1.1 * next.dt, rules.max_dt);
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
  Gate gate;
  Descent descent;
  const FireState* state;
  const BoxStep* box;
  double max_move;
  ListWatch<Real> lists;

  /// Also gives the particle's next velocity.
  MOTE_HOST_DEVICE Vec3d moved(int32_t i, Vec3d position, Vec3d& velocity) const {
    const FireState& plan = *state;
    const Vec3d before = descent.velocity(i);
    velocity = limited(before * plan.keep + descent.acceleration(i) * plan.pull, max_move / plan.dt);
    return box->leave(box->enter(position) + before * plan.retreat + velocity * plan.dt);
  }

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    Vec3d velocity;
    const Vec3d position = moved(i, descent.particles.position.load(i), velocity);
    if (!std::isfinite(norm2(velocity))) return report_blow_up(gate, descent.particles, i, 0);
    descent.velocity(i) = velocity;
    place(gate, descent.particles, lists, *box, i, position);
  }
};

}  // namespace mote
