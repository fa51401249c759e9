// The first post-Newtonian correction: the Einstein-Infeld-Hoffmann equations in harmonic coordinates
// (Newhall, Standish & Williams 1983), with Newtonian accelerations on their right side.
#pragma once

#include "kernels/gravity/gravity_result.hpp"

namespace mote {

struct RelativisticBody {
  Vec3d at, velocity;
  double gm = 0;
  Vec3d pull;        ///< The Newtonian acceleration.
  double depth = 0;  ///< Minus the Newtonian potential.
};

struct Relativity {
  std::span<RelativisticBody> bodies;
  std::span<const int32_t> sources;  ///< The bodies that have mass.
  double per_c2 = 0;

  /// Every body needs this before any can be corrected.
  MOTE_HOST_DEVICE void find_newtonian_field(int32_t i) const {
    Vec3d pull;
    double depth = 0;
    for (const int32_t j : sources) {
      if (j == i) continue;
      const Vec3d apart = bodies[j].at - bodies[i].at;
      const double well = bodies[j].gm / norm(apart);
      depth += well;
      pull = scale_add(well / norm2(apart), apart, pull);
    }
    bodies[i].pull = pull;
    bodies[i].depth = depth;
  }

  /// The `potential` is the body's share of the added energy, for each unit of its mass.
  MOTE_HOST_DEVICE GravityAtBody correction(int32_t i) const {
    const RelativisticBody own = bodies[i];
    const double speed2 = norm2(own.velocity);
    Vec3d sum;
    double energy = 0.375 * speed2 * speed2 + own.depth * own.depth / 2;
    for (const int32_t j : sources) {
      if (j == i) continue;
      const RelativisticBody& other = bodies[j];
      const Vec3d apart = other.at - own.at;
      const double per_r2 = 1 / norm2(apart);
      const double well = other.gm * std::sqrt(per_r2);
      const double together = dot(own.velocity, other.velocity);
      const double own_along = dot(apart, own.velocity);
      const double other_along = dot(apart, other.velocity);
      const double factor = speed2 + 2 * norm2(other.velocity) - 4 * together - 4 * own.depth - other.depth -
                            1.5 * square(other_along) * per_r2 + dot(apart, other.pull) / 2;
      sum += (apart * factor + (own.velocity - other.velocity) * (3 * other_along - 4 * own_along)) *
                 (well * per_r2) +
             other.pull * (3.5 * well);
      energy += well * (1.5 * speed2 - 1.75 * together - 0.25 * own_along * other_along * per_r2);
    }
    return {sum * per_c2, {}, energy * per_c2};
  }
};

/// Returns the same correction for a lone pair, as the acceleration of one body relative to the other.
/// `reduced` is their reduced mass over their total.
MOTE_HOST_DEVICE Vec3d relativity_of_pair(double per_c2, double gm, double reduced, Vec3d at,
                                          Vec3d velocity) {
  const double per_r2 = 1 / norm2(at);
  const double well = gm * std::sqrt(per_r2);
  const double outward = dot(at, velocity);
  const double radial = (4 + 2 * reduced) * well - (1 + 3 * reduced) * norm2(velocity) +
                        1.5 * reduced * square(outward) * per_r2;
  return (at * radial + velocity * ((4 - 2 * reduced) * outward)) * (per_c2 * well * per_r2);
}

struct LoadRelativity {
  Relativity relativity;
  ParticleView particles;
  double constant = 0;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    relativity.bodies[i] = {particles.position.load(i), particles.velocity.load(i),
                            constant * particles.mass[i]};
  }
};

struct FindNewtonianFields {
  Relativity relativity;

  MOTE_HOST_DEVICE void operator()(int32_t i) const { relativity.find_newtonian_field(i); }
};

struct ApplyRelativity {
  Relativity relativity;
  GravityResult result;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const GravityAtBody field = relativity.correction(i);
    result.store(i, field.acceleration, -field.potential);
  }
};

}  // namespace mote
