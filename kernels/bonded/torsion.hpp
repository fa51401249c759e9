// Dihedrals and impropers use IUPAC's angle, so trans is 180 degrees.
#pragma once

#include <array>

#include "kernels/math/vec3.hpp"

namespace mote {

template <class Real>
struct TorsionResult {
  Real energy;
  Vec3<Real> on_first, on_second, on_last;  ///< The third atom takes minus their sum.
};

/// The energy is the sum of k (1 + cos(n phi - phase)) over the waves, plus stiffness (|phi| - rest)^2.
template <class Real>
struct TorsionPotential {
  struct Wave {
    Real k, n, phase;  ///< The phase is in units of pi.
  };
  int32_t wave_count;
  std::array<Wave, 4> waves;
  Real stiffness, rest;

  /// The arguments are the three bond vectors, head to tail. Blondel & Karplus's gradient (1996) has no pole
  /// at 0 or 180 degrees.
  MOTE_HOST_DEVICE TorsionResult<Real> operator()(Vec3<Real> first, Vec3<Real> axis, Vec3<Real> last) const {
    const Vec3<Real> near = cross(first, axis);
    const Vec3<Real> far = cross(axis, last);
    const Real length = std::sqrt(norm2(axis));
    const Real phi = std::atan2(length * dot(first, far), dot(near, far));
    const Real bend = std::abs(phi) - rest;
    Real energy = stiffness * bend * bend;
    Real torque = stiffness * bend * (phi < 0 ? 2 : -2);
    for (int32_t index = 0; index < wave_count; ++index) {
      const Wave wave = waves[index];
      const Vec3<Real> point = on_unit_circle(wave.n * phi * static_cast<Real>(1 / half_turn) - wave.phase);
      energy += wave.k * (1 + point.x);
      torque += wave.k * wave.n * point.y;
    }
    // Three atoms in a line define no plane.
    if (norm2(near) == 0 || norm2(far) == 0) return {energy};
    const Vec3<Real> on_first = near * (-torque * length / norm2(near));
    const Vec3<Real> on_last = far * (torque * length / norm2(far));
    return {energy, on_first,
            on_last * (dot(last, axis) / norm2(axis)) - on_first * (1 + dot(first, axis) / norm2(axis)),
            on_last};
  }
};

}  // namespace mote
