#pragma once

#include "kernels/forces/pair_result.hpp"
#include "kernels/forces/pair_style_info.hpp"

namespace mote {

/// U = a exp(-kappa r) / r
template <class Real>
struct Yukawa {
  Real a, kappa;

  static PairStyleInfo info() {
    return {"yukawa",
            "Yukawa",
            "A exp(-kappa r) / r.",
            {{"A", "The strength.", 1, 1},
             {"kappa", "The inverse screening length.", 0, -1, 0, PairParameter::Range::not_negative}}};
  }

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    const Real inverse = reciprocal_sqrt(r2);
    const Real energy = a * exponential(-kappa * r2 * inverse) * inverse;
    return {energy, energy * (kappa + inverse) * inverse};
  }
};

}  // namespace mote
