// The operations of coupled dynamics and of the minimiser. Listing one here compiles it for both devices.
#pragma once

#include <variant>

#include "kernels/ops/fire.hpp"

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

struct StepOp : std::variant<CoupleReplicas, CoupledStep<float>, CoupledStep<double>, ShareMotion<float>,
                             ShareMotion<double>, SetDrivenVelocities, JudgeFire, SteerFire, MoveFire<float>,
                             MoveFire<double>> {
  using variant::variant;
};

}  // namespace mote
