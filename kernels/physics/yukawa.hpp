#pragma once

#include "kernels/physics/pair_result.hpp"

namespace mote {

/// U = a exp(-kappa r) / r
template <class Real>
struct Yukawa {
  Real a, kappa;

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    const Real inverse = reciprocal_sqrt(r2);
    const Real energy = a * std::exp(-kappa * r2 * inverse) * inverse;
    return {energy, energy * (kappa + inverse) * inverse};
  }
};

}  // namespace mote
