// The operations of coupled dynamics and of the minimiser. Listing one here compiles it for both devices.
#pragma once

#include <variant>

#include "kernels/ops/fire.hpp"
#include "kernels/ops/half_step.hpp"

namespace mote {

/// Gives held and moved particles their velocities as a stage begins.
struct SetDrivenVelocities {
  ParticleView particles;
  std::span<const std::uint8_t> drivers;
  const Vec3d* velocities;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (const int driver = drivers[particles.entry[i]]; driver > 0)
      particles.velocity.store(i, velocities[driver - 1]);
  }
};

/// Gives free particles velocities from their replica's bath, less a drift.
struct ThermalizeAll {
  ParticleView particles;
  MotionRules rules;
  const Bath* baths;
  const Vec3d* drifts;
  int64_t step;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (rules.is_driven(particles, i)) return;
    const int32_t replica = particles.replica_of(i);
    const Vec3d velocity = baths[replica].thermalize<double>(particles.velocity.load(i), particles.mass[i],
                                                             step, particles.tag[i]);
    particles.velocity.store(i, velocity - drifts[replica]);
  }
};

/// Shifts each particle so that the box's coming strain leaves its offset as it is.
struct KeepShapes {
  ParticleView particles;
  const Vec3d* offsets;
  const BoxStep* steps;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const Vec3d offset = offsets[particles.luggage_of(i)];
    if (offset == Vec3d{}) return;
    const Triangle back = steps[particles.replica_of(i)].half.inverse();
    particles.position.store(i, particles.position.load(i) + (back * (back * offset) - offset));
  }
};

/// Corrects the virial for driven particles that keep their offsets, in a system with no constraints.
template <class Real>
struct ShareDriven {
  SumCorrections corrections;
  StressShares<Real> stress;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (corrections.rules.is_driven(corrections.particles, i))
      stress.store(i, stress.components, corrections.of(i).template as<Real>(), true);
  }
};

struct StepOp
    : std::variant<CoupleReplicas, CoupledStep<float>, CoupledStep<double>, ShareMotion<float>,
                   ShareMotion<double>, ShareDriven<float>, ShareDriven<double>, SetDrivenVelocities,
                   ThermalizeAll, KeepShapes, JudgeFire, SteerFire, MoveFire<float>, MoveFire<double>> {
  using variant::variant;
};

}  // namespace mote
