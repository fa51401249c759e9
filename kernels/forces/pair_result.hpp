#pragma once

#include "kernels/math/vec3.hpp"

namespace mote {

/// A pair potential returns this. The force on i is force_over_r * (r_i - r_j).
template <class Real>
struct PairResult {
  Real energy;
  Real force_over_r;
};

/// Between two types, the potential is zero beyond the cutoff, and lowered by `shift` inside it.
template <class Potential, class Real>
struct alignas(16) Truncated {
  static constexpr bool is_cheap = true;  ///< Too cheap to branch around.

  Potential potential;
  Real cutoff2;
  Real shift;

  MOTE_HOST_DEVICE PairResult<Real> cut(PairResult<Real> whole, Real r2, bool listed) const {
    const bool inside = listed & (r2 < cutoff2);
    return {inside ? whole.energy - shift : 0, inside ? whole.force_over_r : 0};
  }

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2, bool listed) const {
    return cut(potential(r2), r2, listed);
  }
};

/// This is Truncated with two ways to bring the force to zero at the cutoff: adding slope * r to the energy,
/// or multiplying it by CHARMM's switching function from `inner2` outward.
template <class Potential, class Real>
struct alignas(16) Smoothed {
  static constexpr bool is_cheap = false;

  Real cutoff2, shift, slope, inner2;
  Potential potential;

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2, bool listed) const {
    if (!listed || r2 >= cutoff2) return {};
    PairResult<Real> pair = potential(r2);
    pair.energy -= shift;
    return smoothed(pair, r2);
  }

  MOTE_HOST_DEVICE PairResult<Real> smoothed(PairResult<Real> pair, Real r2) const {
    if (slope != 0 && r2 > 0) {
      const Real inverse = reciprocal_sqrt(r2);
      pair = {pair.energy + slope * r2 * inverse, pair.force_over_r - slope * inverse};
    }
    if (r2 > inner2) {
      const Real per_width = reciprocal(cutoff2 - inner2);
      const Real left = (cutoff2 - r2) * per_width;
      const Real factor = left * left * (3 - 2 * left);
      pair = {pair.energy * factor,
              pair.force_over_r * factor + pair.energy * 12 * left * (1 - left) * per_width};
    }
    return pair;
  }
};

}  // namespace mote
