#pragma once

#include "kernels/forces/pair_result.hpp"

namespace mote {

/// The conservative part of dissipative particle dynamics: U = a range (1 - r / range)^2 / 2
template <class Real>
struct DpdRepulsion {
  Real a, range;

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    const Real r = std::sqrt(r2);
    const Real weight = 1 - r * reciprocal(range);
    return {a * range * weight * weight / 2, r > 0 ? a * weight * reciprocal(r) : 0};
  }
};

}  // namespace mote
