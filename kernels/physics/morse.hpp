#pragma once

#include "kernels/physics/pair_result.hpp"

namespace mote {

/// U = depth (exp(-2 a (r - r0)) - 2 exp(-a (r - r0)))
template <class Real>
struct Morse {
  Real depth, a, r0;

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    const Real inverse = reciprocal_sqrt(r2);
    const Real decay = std::exp(-a * (r2 * inverse - r0));
    return {depth * decay * (decay - 2), 2 * a * depth * decay * (decay - 1) * inverse};
  }
};

}  // namespace mote
