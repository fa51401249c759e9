// The Coulomb energy within the cutoff is q q (1 / r - S), where S is smooth: erf(alpha r) / r for Ewald's
// sum, and a parabola for the reaction field. As a polynomial in r^2 it needs no table, exponential or
// branch.
#pragma once

#include <array>

#include "kernels/core/portable.hpp"
#include "kernels/physics/pair_result.hpp"

namespace mote {

template <class Real>
struct Screening {
  static constexpr int terms = sizeof(Real) == sizeof(float) ? 14 : 22;
  using Series = std::array<Real, terms>;  ///< In 2 r^2 / cutoff^2 - 1, highest power first.

  Real cutoff2 = 0, per_r2 = 0;
  Series energy{}, force_over_r{};

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    const Real x = std::fma(r2, per_r2, Real{-1});
    PairResult<Real> sum{energy[0], force_over_r[0]};
    MOTE_UNROLL
    for (int k = 1; k < terms; ++k)
      sum = {std::fma(sum.energy, x, energy[k]), std::fma(sum.force_over_r, x, force_over_r[k])};
    return sum;
  }
};

}  // namespace mote
