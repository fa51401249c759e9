// Chandrasekhar's dynamical friction, from the matter of the external potentials.
#pragma once

#include "kernels/gravity/gravity_result.hpp"

namespace mote {

struct Friction {
  std::span<const ExternalPotential> potentials;
  std::span<const double> strength;  ///< By body, G M ln(Lambda). It is empty if there is no friction.
  double dispersion = 0;             ///< Zero stands for the local circular speed over the root of two.

  /// The velocity is by the potentials' clock, and so is reversed in a backward stage. It may still lack
  /// the friction's own kick over the time `lag`, which is then solved for, since a strong drag would
  /// overshoot.
  MOTE_HOST_DEVICE Vec3d at(int32_t body, Vec3d position, Vec3d velocity, double time, double lag = 0) const {
    if (strength.empty() || strength[body] == 0) return {};
    const Vec3d pull = external_field(potentials, position, {}, time).acceleration;
    Vec3d sum;
    double rate = 0;
    for (const ExternalPotential& potential : potentials) {
      if (!potential.is_spheroid()) continue;
      const ExternalPotential::Place place = potential.place_at(time);
      const Vec3d offset = position - place.center;
      const Vec3d through = (velocity - place.velocity) * potential.flow.direction;
      const double variance = dispersion > 0 ? square(dispersion) : std::fmax(-dot(offset, pull), 0.0) / 2;
      const double x = std::fmin(norm(through) / std::sqrt(2 * variance), 10.0);
      if (!(x > 0) || norm2(through) == 0) continue;
      // This is the share of the matter that is slower than the body. For a slow body the difference loses
      // its digits, and its series does not.
      constexpr double two_over_root_pi = 1.1283791670955126;
      const double slower = x > 0.01 ? std::erf(x) - two_over_root_pi * x * std::exp(-x * x)
                                     : two_over_root_pi * x * x * x * (2.0 / 3 - x * x * (0.4 - x * x / 7));
      const double own =
          strength[body] * potential.laplacian(offset) * slower / (norm2(through) * norm(through));
      sum = scale_add(-own, through, sum);
      rate += own;
    }
    return sum * (1 / (1 + rate * lag));
  }

  /// Returns the friction and its jerk, which is a central difference along the body's path in this field.
  MOTE_HOST_DEVICE GravityAtBody with_jerk(const GravityAtBody& field, int32_t body, Vec3d position,
                                           Vec3d velocity, double time) const {
    const double pull = norm(field.acceleration);
    const double lag = 1e-4 * std::fmin(pull / norm(field.jerk), norm(velocity) / pull);
    GravityAtBody drag;
    MOTE_ROLLED
    for (int turn = 0; turn < (lag > 0 && std::isfinite(lag) ? 3 : 1); ++turn) {
      const double dt = turn == 0 ? 0 : turn == 1 ? lag : -lag;
      const Vec3d own = at(body, scale_add(dt, velocity, position),
                           scale_add(dt, field.acceleration + drag.acceleration, velocity), time + dt);
      drag += turn == 0 ? GravityAtBody{own} : GravityAtBody{{}, own * (0.5 / dt)};
    }
    return drag;
  }
};

struct ApplyFriction {
  Friction friction;
  double time = 0, direction = 1;
  VelocityLag lag;
  ActiveSet active;
  GravityResult result;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (!active.has(i)) return;
    const ParticleView& particles = result.particles;
    // Going backward, the drag is a push, for which the solution has a pole.
    result.store(i,
                 friction.at(i, particles.position.load(i), lag.velocity_of(particles, i) * direction, time,
                             direction > 0 ? lag.of(i) : 0),
                 0);
  }
};

}  // namespace mote
