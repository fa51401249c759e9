// Chandrasekhar's dynamical friction, from the matter of the external potentials.
#pragma once

#include "kernels/gravity/gravity_result.hpp"

namespace mote {

struct FrictionRules {
  double coulomb_logarithm = 0;
  double dispersion = 0;  ///< Zero stands for the local circular speed over the root of two.
};

struct Friction {
  std::span<const ExternalPotential> potentials;
  std::span<const double> gm;  ///< By body, of the mass that raises the wake. It is empty with no friction.
  FrictionRules rules;

  /// The formula is for a body that is lighter than the matter within its orbit. Beyond that it would grow
  /// without bound in a cusp, so it fades out, and the orbit stalls.
  MOTE_HOST_DEVICE static double fading(double enclosed_over_own) {
    const double part = std::fmin(std::fmax(2 * enclosed_over_own - 1, 0.0), 1.0);
    return part * part * (3 - 2 * part);
  }

  /// Returns the share of Maxwell's distribution below x times its likeliest speed.
  MOTE_HOST_DEVICE static double share_slower(double x) {
    constexpr double two_over_root_pi = 1.1283791670955126;
    // For a slow body the difference loses its digits, and its series does not.
    return x > 0.01 ? std::erf(x) - two_over_root_pi * x * std::exp(-x * x)
                    : two_over_root_pi * x * x * x * (2.0 / 3 - x * x * (0.4 - x * x / 7));
  }

  /// The velocity is by the potentials' clock, and so is reversed in a backward stage. It may still lack
  /// the friction's own kick over the time `lag`, which is then solved for, since a strong drag would
  /// overshoot.
  MOTE_HOST_DEVICE Vec3d at(int32_t body, Vec3d position, Vec3d velocity, double time, double lag = 0) const {
    if (gm.empty() || gm[body] == 0) return {};
    Vec3d pull;
    double pull_sizes = 0;
    for (const ExternalPotential& potential : potentials) {
      const Vec3d own = potential.at(position, {}, time).acceleration;
      pull += own;
      pull_sizes += norm(own);
    }
    Vec3d drag;
    // The second turn takes the rates at the slowed velocity, which keeps leapfrog of second order.
    MOTE_ROLLED
    for (int turn = 0; turn < (lag > 0 ? 2 : 1); ++turn) {
      Vec3d sum;
      double rate = 0;
      for (const ExternalPotential& potential : potentials) {
        if (!potential.is_spheroid()) continue;
        const ExternalPotential::Place place = potential.place_at(time);
        const Vec3d offset = position - place.center;
        const Vec3d through = (velocity - place.velocity) * potential.flow.direction;
        const double speed = norm(scale_add(lag, drag, through));
        const double variance =
            rules.dispersion > 0 ? square(rules.dispersion) : std::fmax(-dot(offset, pull), 0.0) / 2;
        const double x = std::fmin(speed / std::sqrt(2 * variance), 10.0);
        const double share = fading(norm2(offset) * pull_sizes / gm[body]);
        if (!(x > 0) || speed == 0 || share == 0) continue;
        const double own = share * gm[body] * rules.coulomb_logarithm * potential.laplacian(offset) *
                           share_slower(x) / (speed * speed * speed);
        sum = scale_add(-own, through, sum);
        rate += own;
      }
      drag = sum * (1 / (1 + rate * lag));
    }
    return drag;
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
