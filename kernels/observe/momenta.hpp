#pragma once

#include "kernels/observe/members.hpp"
#include "kernels/particles/reductions.hpp"

namespace mote {

/// Sums the angular momentum, then the magnitudes of each particle's angular and linear momentum.
struct SumSpins {
  using Rule = Summed;
  ParticleView particles;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    const Vec3d momentum = particles.velocity.load(i) * particles.mass[i];
    const Vec3d spin = cross(unwrapped_position(particles, i), momentum);
    return {spin.x, spin.y, spin.z, norm(spin), norm(momentum)};
  }
};

}  // namespace mote
