#pragma once

#include "kernels/math/portable.hpp"

namespace mote {

/// Holds the field of a unit mass with G = 1, at distance r. Callers drop the members they do not use.
template <class Real>
struct PointField {
  Real depth;  ///< Minus the potential: 1 / r without softening.
  Real pull;   ///< The acceleration over r: 1 / r^3.
  Real slope;  ///< (d pull / dr) / r, for the jerk: -3 / r^5.
};

/// With r2 = r^2 + eps^2 this is Plummer softening.
template <class Real>
MOTE_HOST_DEVICE PointField<Real> newton_field(Real r2) {
  const Real inverse = reciprocal_sqrt(r2);
  const Real inverse2 = inverse * inverse;
  return {inverse, inverse * inverse2, -3 * inverse * inverse2 * inverse2};
}

/// Returns the field at r < h of a mass spread over radius h by the spline of Monaghan & Lattanzio (1985).
template <class Real>
MOTE_HOST_DEVICE PointField<Real> spline_field(Real r2, Real inverse_h) {
  const Real u = std::sqrt(r2) * inverse_h;
  const Real u2 = u * u;
  const Real v = reciprocal(u);
  const Real v2 = v * v;
  const bool core = u < Real(0.5);
  const Real depth = core ? Real(2.8) - u2 * (Real(16.0 / 3) + u2 * (Real(6.4) * u - Real(9.6)))
                          : Real(3.2) - Real(1.0 / 15) * v -
                                u2 * (Real(32.0 / 3) + u * (u * (Real(9.6) - Real(32.0 / 15) * u) - 16));
  const Real pull =
      core ? Real(32.0 / 3) + u2 * (32 * u - Real(38.4))
           : Real(64.0 / 3) + u * (u * (Real(38.4) - Real(32.0 / 3) * u) - 48) - Real(1.0 / 15) * v * v2;
  const Real slope = core ? 96 * u - Real(76.8) : Real(76.8) - 32 * u + v * (Real(0.2) * v2 * v2 - 48);
  const Real inverse_h2 = inverse_h * inverse_h;
  return {depth * inverse_h, pull * inverse_h * inverse_h2, slope * inverse_h * inverse_h2 * inverse_h2};
}

/// At most one of the two lengths is not zero.
template <class Real>
struct Softening {
  Real plummer = 0;        ///< eps
  Real spline_radius = 0;  ///< h = 2.8 eps, which gives both kernels the same central potential

  /// Callers add this to r^2 before they pass it to field().
  MOTE_HOST_DEVICE Real floor() const { return plummer * plummer; }

  MOTE_HOST_DEVICE PointField<Real> field(Real floored_r2) const {
    return floored_r2 < spline_radius * spline_radius ? spline_field(floored_r2, reciprocal(spline_radius))
                                                      : newton_field(floored_r2);
  }
};

}  // namespace mote
