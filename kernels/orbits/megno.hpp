// MEGNO (Cincotta & Simo 2000) measures how fast a tangent vector of all positions and velocities grows. With
// L the logarithm of its length, Y(t) = 2 (L - the mean of L so far), and MEGNO is the mean of Y.
//
// The tangent vector follows each step on a copy of the orbits, and so changes none of their bits.
#pragma once

#include "kernels/math/dual.hpp"
#include "kernels/math/extrapolation.hpp"
#include "kernels/orbits/wisdom_holman.hpp"

namespace mote {

struct MegnoSums {
  double time = 0, log_growth = 0, growth_integral = 0, y = 0, y_integral = 0;

  MOTE_HOST_DEVICE double megno() const { return time > 0 ? y_integral / time : 0; }

  MOTE_HOST_DEVICE void add(double dt, double growth) {
    time += dt;
    growth_integral += dt * (log_growth + growth / 2);
    log_growth += growth;
    const double before = y;
    y = 2 * (log_growth - growth_integral / time);
    y_integral += dt * (before + y) / 2;
  }
};

/// Output between two steps shows a copy that has been taken there.
struct MegnoState {
  MegnoSums at_step, shown;
};

template <class Coordinates>
struct StepStart {
  Coordinates position, velocity;
  double time = 0;
};

/// Drifts a body as kepler_drift() does, and a small displacement of it too.
MOTE_HOST_DEVICE void kepler_drift_with_tangent(double mu, double dt, Vec3d& position, Vec3d& velocity,
                                                Vec3d& d_position, Vec3d& d_velocity) {
  const Vec3d at = position;
  const Vec3d moving = velocity;
  const Dual distance = square_root({norm2(at), 2 * dot(at, d_position)});
  const Dual outward{dot(at, moving), dot(d_position, moving) + dot(at, d_velocity)};
  const Dual beta = Dual{2 * mu} / distance - Dual{norm2(moving), 2 * dot(moving, d_velocity)};
  const Dual zeta = Dual{mu} - beta * distance;
  const double s = kepler_drift(mu, dt, position, velocity);
  const KeplerFunctions g(beta.value, s);
  // Each G_n changes with beta by (n G_(n+2) - s G_(n+1)) / 2.
  const double z = beta.value * s * s;
  double g4 = (s * s / 2 - g.g2) / beta.value;
  double g5 = (s * s * s / 6 - g.g3) / beta.value;
  if (std::abs(z) < 0.1) {
    g4 = g5 = 1;
    for (int n = 14; n >= 6; n -= 2) {
      g4 = 1 - z * g4 / (n * (n - 1));
      g5 = 1 - z * g5 / (n * (n + 1));
    }
    g4 *= square(s * s) / 24;
    g5 *= square(s * s) * s / 120;
  }
  Dual g1{g.g1, (g.g3 - s * g.g2) / 2 * beta.slope};
  Dual g2{g.g2, (2 * g4 - s * g.g3) / 2 * beta.slope};
  Dual g3{g.g3, (3 * g5 - s * g4) / 2 * beta.slope};
  const double d_s = -(distance * Dual{s} + outward * g2 + zeta * g3).slope / norm(position);
  g1.slope += g.g0 * d_s;
  g2.slope += g.g1 * d_s;
  g3.slope += g.g2 * d_s;
  const Dual reached = distance + outward * g1 + zeta * g2;
  const auto combine = [&, old_position = d_position, old_velocity = d_velocity](Dual f, Dual h) {
    return at * f.slope + old_position * f.value + moving * h.slope + old_velocity * h.value;
  };
  d_position = combine(Dual{1} - Dual{mu} * g2 / distance, Dual{dt} - Dual{mu} * g3);
  d_velocity = combine(Dual{-mu} * g1 / (distance * reached), Dual{1} - Dual{mu} * g2 / reached);
}

/// Returns the change of offset / |offset|^3 with the offset.
MOTE_HOST_DEVICE Vec3d tide_of(Vec3d offset, Vec3d change) {
  const double per_r2 = 1 / norm2(offset);
  return scale_add(-3 * dot(offset, change) * per_r2, offset, change) * (per_r2 * std::sqrt(per_r2));
}

/// The vector is inertial, and has the length one between steps.
template <class ThreadGroup>
class Tangent {
 public:
  using Coordinates = typename ThreadGroup::Coordinates;

  MOTE_HOST_DEVICE explicit Tangent(ThreadGroup& group)
      : position(group.zeros()),
        velocity(position),
        group_(group),
        at_(position),
        moving_(position),
        pull_(position),
        tide_(position),
        d_at_(position),
        d_moving_(position),
        sum_at_(position),
        sum_moving_(position) {}

  /// Follows the step that this stepper is about to take, by the derivative of its own map.
  MOTE_HOST_DEVICE void follow(const WisdomHolman<ThreadGroup>& stepper, double dt) {
    stepper.present(at_, moving_);
    stepper.to_jacobi(at_);
    stepper.to_jacobi(moving_);
    stepper.to_jacobi(position);
    stepper.to_jacobi(velocity);
    drift(stepper.masses(), dt / 2);
    sum_at_ = at_;
    d_at_ = position;
    stepper.from_jacobi(sum_at_);
    stepper.from_jacobi(d_at_);
    evaluate(sum_at_, d_at_);
    stepper.to_jacobi(pull_);
    stepper.to_jacobi(tide_);
    add_multiple(moving_, dt, pull_);
    add_multiple(velocity, dt, tide_);
    for (size_t local = 0; local < group_.owned(); ++local) {
      if (group_.body_at(local) == 0) continue;
      const double impulse = dt * stepper.masses()[group_.body_at(local)].interior;
      const Vec3d at = vector_in(at_, local);
      set_vector(moving_, local, scale_add(impulse / (norm2(at) * norm(at)), at, vector_in(moving_, local)));
      set_vector(velocity, local,
                 scale_add(impulse, tide_of(at, vector_in(position, local)), vector_in(velocity, local)));
    }
    drift(stepper.masses(), dt / 2);
    stepper.from_jacobi(position);
    stepper.from_jacobi(velocity);
    normalize(dt);
  }

  /// Follows the true motion from this state for a step of IAS15, by extrapolating leapfrog to tenth order.
  MOTE_HOST_DEVICE void follow(const Coordinates& from, const Coordinates& from_velocity, double dt) {
    constexpr int columns = 5;
    if (!(dt > 0)) return;
    for (size_t i = 0; i < sum_at_.size(); ++i) sum_at_[i] = sum_moving_[i] = 0;
    MOTE_ROLLED
    for (int steps = 1; steps <= columns; ++steps) {
      at_ = from;
      moving_ = from_velocity;
      d_at_ = position;
      d_moving_ = velocity;
      const double h = dt / steps;
      MOTE_ROLLED
      for (int step = 0; step < steps; ++step) {
        add_multiple(at_, step == 0 ? h / 2 : h, moving_);
        add_multiple(d_at_, step == 0 ? h / 2 : h, d_moving_);
        evaluate(at_, d_at_);
        add_multiple(moving_, h, pull_);
        add_multiple(d_moving_, h, tide_);
      }
      add_multiple(d_at_, h / 2, d_moving_);
      const double weight = extrapolation_weight(steps, 1, columns);
      add_multiple(sum_at_, weight, d_at_);
      add_multiple(sum_moving_, weight, d_moving_);
    }
    position = sum_at_;
    velocity = sum_moving_;
    normalize(dt);
  }

  /// Returns the sums that follow() would give, and changes nothing.
  MOTE_HOST_DEVICE MegnoSums foresee(const Coordinates& from, const Coordinates& from_velocity,
                                     double dt) const {
    Tangent copy = *this;
    copy.follow(from, from_velocity, dt);
    return copy.sums;
  }

  Coordinates position, velocity;
  MegnoSums sums;

 private:
  MOTE_HOST_DEVICE void evaluate(const Coordinates& at, const Coordinates& d_at) {
    const auto place_of = group_.share(at, 0);
    const auto change_of = group_.share(d_at, 1);
    for (size_t local = 0; local < group_.owned(); ++local) {
      const size_t body = group_.body_at(local);
      Vec3d tide;
      for (size_t other = 0; other < group_.size(); ++other) {
        if (other == body || group_.mass(other) == 0) continue;
        tide = scale_add(group_.mass(other),
                         tide_of(place_of(other) - place_of(body), change_of(other) - change_of(body)), tide);
      }
      set_vector(pull_, local, pull_on(group_, body, place_of));
      set_vector(tide_, local, tide);
    }
  }

  MOTE_HOST_DEVICE void drift(const JacobiMass* masses, double dt) {
    for (size_t local = 0; local < group_.owned(); ++local) {
      Vec3d at = vector_in(at_, local);
      Vec3d moving = vector_in(moving_, local);
      Vec3d d_at = vector_in(position, local);
      Vec3d d_moving = vector_in(velocity, local);
      if (group_.body_at(local) == 0) {
        d_at = scale_add(dt, d_moving, d_at);
      } else {
        kepler_drift_with_tangent(masses[group_.body_at(local)].interior, dt, at, moving, d_at, d_moving);
      }
      set_vector(at_, local, at);
      set_vector(moving_, local, moving);
      set_vector(position, local, d_at);
      set_vector(velocity, local, d_moving);
    }
  }

  MOTE_HOST_DEVICE void normalize(double dt) {
    const auto d_at = group_.share(position, 0);
    const auto d_moving = group_.share(velocity, 1);
    double length2 = 0;
    for (size_t body = 0; body < group_.size(); ++body) length2 += norm2(d_at(body)) + norm2(d_moving(body));
    const double factor = 1 / std::sqrt(length2);
    for (size_t i = 0; i < position.size(); ++i) {
      position[i] *= factor;
      velocity[i] *= factor;
    }
    sums.add(dt, std::log(length2) / 2);
  }

  ThreadGroup& group_;
  Coordinates at_, moving_, pull_, tide_, d_at_, d_moving_, sum_at_, sum_moving_;
};

}  // namespace mote
