// The heat current, and the force that drives one in homogeneous non-equilibrium dynamics (Evans 1982; Fan et
// al., Phys. Rev. B 99, 064308, 2019). Both take each particle's tensor e I + W from the mean for its type,
// and its velocity from the centre of mass's. Neither then depends on the zero of an element's energy, or on
// a drift.
#pragma once

#include "kernels/forces/heat_shares.hpp"
#include "kernels/integrate/verlet.hpp"
#include "kernels/particles/reductions.hpp"

namespace mote {

struct ClearHeatShares {
  HeatShares shares;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    shares.gathered[i] = {};
    if (!shares.scattered.empty()) shares.scattered[i] = {};
  }
};

struct SumMomentumAndMass {
  using Rule = Summed;
  ParticleView particles;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    const Vec3d momentum = particles.velocity.load(i) * particles.mass[i];
    return {momentum.x, momentum.y, momentum.z, particles.mass[i]};
  }
};

struct HeatTensors {
  ParticleView particles;
  HeatShares shares;
  const Totals* motion;  ///< Each replica's, from SumMomentumAndMass.
  double mv2_to_energy = 1;
  double kick_duration = 0;  ///< Of the half kick that the velocities still lack.

  MOTE_HOST_DEVICE Vec3d velocity(int32_t i) const {
    const Totals& all = motion[particles.replica_of(i)];
    return kick(particles.velocity.load(i), particles.acceleration.load(i), kick_duration) -
           Vec3d{all[0], all[1], all[2]} * (1 / all[3]);
  }

  MOTE_HOST_DEVICE std::array<Vec3d, 3> of(int32_t i) const {
    return shares.tensor_of(i, particles.mass[i] * norm2(velocity(i)) * mv2_to_energy / 2);
  }

  MOTE_HOST_DEVICE Vec3d force_on(int32_t i, Vec3d drive) const {
    const std::array<Vec3d, 3> rows = of(i);
    return rows[0] * drive.x + rows[1] * drive.y + rows[2] * drive.z;
  }
};

/// For one type, sums the current, the velocity and the tensor's trace, and counts the particles.
struct SumHeatCurrent {
  using Rule = Summed;
  HeatTensors tensors;
  int32_t type;
  bool is_flat;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    if (tensors.particles.type[i] != type) return {};
    const std::array<Vec3d, 3> rows = tensors.of(i);
    const Vec3d v = tensors.velocity(i);
    return {dot(rows[0], v),
            dot(rows[1], v),
            dot(rows[2], v),
            v.x,
            v.y,
            v.z,
            rows[0].x + rows[1].y + (is_flat ? 0 : rows[2].z),
            1};
  }
};

/// For one type, sums the driving force and counts the particles.
struct SumHeatDrive {
  using Rule = Summed;
  HeatTensors tensors;
  int32_t type;
  Vec3d drive;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    if (tensors.particles.type[i] != type) return {};
    const Vec3d force = tensors.force_on(i, drive);
    return {force.x, force.y, force.z, 1};
  }
};

/// Gives the driving force's impulse for one step. That force depends on the velocities, so it is kept out of
/// the accelerations, which a stop for output evaluates again.
struct ApplyHeatDrive {
  HeatTensors tensors;
  Vec3d drive;
  const Totals* sums;  ///< By type and replica.
  double dt;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const ParticleView& particles = tensors.particles;
    const Totals& own = sums[particles.type[i] * particles.boxes.size() + particles.replica_of(i)];
    const Vec3d force = tensors.force_on(i, drive) - Vec3d{own[0], own[1], own[2]} * (1 / own[3]);
    // A particle that has blown up must stay the only one.
    if (!std::isfinite(norm2(force))) return;
    particles.velocity.store(
        i, kick(particles.velocity.load(i), force * (1 / (particles.mass[i] * tensors.mv2_to_energy)), dt));
  }
};

}  // namespace mote
