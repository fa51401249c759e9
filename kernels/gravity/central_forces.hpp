// These forces act between one central body and each of the others, and keep their total momentum.
#pragma once

#include "kernels/gravity/relativity.hpp"
#include "kernels/particles/reductions.hpp"

namespace mote {

/// The potential is -(G M / r) (1 - J2 (R / r)^2 P2 - J4 (R / r)^4 P4).
struct Oblateness {
  double second = 0, fourth = 0;  ///< J2 R^2 and J4 R^4.
  Vec3d pole;

  /// Returns what the flattening adds to the field, for a G M of one.
  MOTE_HOST_DEVICE GravityAtBody at(Vec3d offset) const {
    const double inverse = 1 / norm(offset);
    const double inverse2 = inverse * inverse;
    const double u = dot(offset, pole) * inverse;
    const double u2 = u * u;
    const double two = second * inverse2 * inverse;
    const double four = fourth * inverse2 * inverse2 * inverse;
    const double p2 = two * (1.5 * u2 - 0.5);
    const double p4 = four * (0.375 + u2 * (4.375 * u2 - 3.75));
    const double slope = u * (3 * two + four * (17.5 * u2 - 7.5));
    return {offset * ((3 * p2 + 5 * p4 + u * slope) * inverse2) - pole * (slope * inverse), {}, p2 + p4};
  }
};

/// The rates at which a disc of gas shrinks an orbit's size, eccentricity and inclination, after Papaloizou &
/// Larwood (2000).
struct MigrationRates {
  double a = 0, e = 0, inclination = 0;

  bool are_zero() const { return a == 0 && e == 0 && inclination == 0; }

  MOTE_HOST_DEVICE Vec3d at(Vec3d offset, Vec3d velocity) const {
    return velocity * (-a / 2) - offset * (2 * e * dot(offset, velocity) / norm2(offset)) -
           Vec3d{0, 0, 2 * inclination * velocity.z};
  }
};

struct CentralForces {
  /// The accelerations of a body and of the centre. `energy` is the pair's, for each unit of the body's mass.
  struct Pair {
    Vec3d of_body, of_center;
    double energy = 0;
  };

  int32_t center = 0;
  Oblateness oblateness;
  std::span<const MigrationRates> migration;  ///< By body, or empty.
  double per_c2 = 0;                          ///< For relativity between each body and the centre alone.

  MOTE_HOST_DEVICE bool is_oblate() const { return oblateness.second != 0 || oblateness.fourth != 0; }

  /// The velocity is the physical one, relative to the centre.
  MOTE_HOST_DEVICE Pair between(int32_t body, double gm, double center_gm, Vec3d offset,
                                Vec3d velocity) const {
    const double share = gm / (gm + center_gm);
    Vec3d relative = migration.empty() ? Vec3d{} : migration[body].at(offset, velocity);
    if (per_c2 > 0)
      relative += relativity_of_pair(per_c2, gm + center_gm, share * (1 - share), offset, velocity);
    const GravityAtBody field = is_oblate() ? oblateness.at(offset) : GravityAtBody{};
    relative = scale_add(gm + center_gm, field.acceleration, relative);
    return {relative * (1 - share), relative * -share, center_gm * field.potential};
  }
};

/// Adds the forces to every body but the centre, and sums the centre's acceleration.
struct ApplyCentralForces {
  using Rule = Summed;
  CentralForces forces;
  double constant = 0, direction = 1;
  VelocityLag lag;
  ActiveSet active;
  GravityResult result;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    const ParticleView& particles = result.particles;
    const int32_t center = forces.center;
    if (i == center) return {};
    const CentralForces::Pair pair =
        forces.between(i, constant * particles.mass[i], constant * particles.mass[center],
                       particles.position.load(i) - particles.position.load(center),
                       (lag.velocity_of(particles, i) - lag.velocity_of(particles, center)) * direction);
    if (active.has(i)) result.store(i, pair.of_body, -pair.energy);
    return {pair.of_center.x, pair.of_center.y, pair.of_center.z};
  }
};

struct ApplyReaction {
  int32_t center = 0;
  const Totals* sum = nullptr;
  ActiveSet active;
  GravityResult result;

  MOTE_HOST_DEVICE void operator()(int32_t /*index*/) const {
    if (active.has(center)) result.store(center, {(*sum)[0], (*sum)[1], (*sum)[2]}, 0);
  }
};

}  // namespace mote
