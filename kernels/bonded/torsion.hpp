// Dihedrals and impropers use IUPAC's angle, so trans is 180 degrees.
#pragma once

#include <array>

#include "kernels/math/vec3.hpp"

namespace mote {

template <class Real>
struct TorsionResult {
  Real energy;
  Vec3<Real> on_first, on_second, on_last;  ///< The third atom takes minus their sum.

  /// Returns the force on one of the four atoms, and zero for any other place.
  MOTE_HOST_DEVICE Vec3<Real> on(int place) const {
    if (place < 0 || place > 3) return {};
    return place == 0   ? on_first
           : place == 1 ? on_second
           : place == 3 ? on_last
                        : (on_first + on_second + on_last) * -1;
  }
};

/// A torsion's angle and its gradient, which in Blondel & Karplus's form (1996) has no pole at 0 or 180
/// degrees.
template <class Real>
struct TorsionAngle {
  Vec3<Real> first, axis, last;  ///< The three bond vectors, head to tail.
  Vec3<Real> near = cross(first, axis), far = cross(axis, last);
  Real per_length = norm2(axis) > 0 ? reciprocal_sqrt(norm2(axis)) : 0;
  Real length = norm2(axis) * per_length;
  Real cosine = dot(near, far), sine = length * dot(first, far);  ///< Both times the same factor.

  MOTE_HOST_DEVICE Real phi() const { return std::atan2(sine, cosine); }

  /// The torque is minus the energy's slope in phi.
  MOTE_HOST_DEVICE TorsionResult<Real> result(Real energy, Real torque) const {
    // Three atoms in a line define no plane.
    if (norm2(near) == 0 || norm2(far) == 0) return {energy};
    const Vec3<Real> on_first = near * (-torque * length * reciprocal(norm2(near)));
    const Vec3<Real> on_last = far * (torque * length * reciprocal(norm2(far)));
    return {energy, on_first,
            on_last * (dot(last, axis) * square(per_length)) -
                on_first * (1 + dot(first, axis) * square(per_length)),
            on_last};
  }
};

constexpr int32_t most_torsion_waves = 6;

/// The energy is the sum of k (1 + cos(n phi - phase)) over the waves, plus stiffness (|phi| - rest)^2.
template <class Real>
struct TorsionPotential {
  struct alignas(16) Wave {
    Real k, cos_phase, sin_phase;
    int32_t n;  ///< Not negative.
  };
  int32_t wave_count;
  std::array<Wave, most_torsion_waves> waves;
  Real stiffness, rest;
  bool is_signed;  ///< Then phi - rest, taken the short way round, stands in place of |phi| - rest.

  struct Turn {
    Real x, y;
    MOTE_HOST_DEVICE Turn operator*(Turn b) const {
      return {std::fma(x, b.x, -y * b.y), std::fma(x, b.y, y * b.x)};
    }
  };

  MOTE_HOST_DEVICE TorsionResult<Real> operator()(Vec3<Real> first, Vec3<Real> axis, Vec3<Real> last) const {
    constexpr auto turn = static_cast<Real>(2 * half_turn);
    const TorsionAngle<Real> angle{first, axis, last};
    Real energy = 0;
    Real torque = 0;
    if (stiffness != 0) {
      const Real phi = angle.phi();
      const Real bend = is_signed ? phi - rest - turn * std::rint((phi - rest) / turn) : std::abs(phi) - rest;
      energy = stiffness * bend * bend;
      torque = stiffness * bend * (phi < 0 && !is_signed ? 2 : -2);
    }
    // The waves are powers of exp(i phi), so they need neither the angle nor any cosine.
    const Real size = std::abs(angle.cosine) + std::abs(angle.sine);
    Turn once = size > 0 ? Turn{angle.cosine * reciprocal(size), angle.sine * reciprocal(size)} : Turn{1, 0};
    once = once * Turn{reciprocal_sqrt(square(once.x) + square(once.y)), 0};
    for (int32_t index = 0; index < wave_count; ++index) {
      const Wave wave = waves[index];
      Turn point{wave.cos_phase, -wave.sin_phase};
      Turn power = once;
      for (int32_t n = wave.n; n > 0; n /= 2, power = power * power) {
        if (n % 2 == 1) point = point * power;
      }
      energy += wave.k * (1 + point.x);
      torque += wave.k * static_cast<Real>(wave.n) * point.y;
    }
    return angle.result(energy, torque);
  }
};

}  // namespace mote
