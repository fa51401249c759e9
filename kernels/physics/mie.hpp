#pragma once

#include "kernels/physics/pair_result.hpp"

namespace mote {

/// U = scale ((sigma / r)^n - (sigma / r)^m)
template <class Real>
struct Mie {
  Real scale, sigma, n, m;

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    const Real inverse2 = reciprocal(r2);
    const Real logarithm = std::log(sigma * sigma * inverse2) / 2;
    const Real repulsion = scale * std::exp(n * logarithm);
    const Real attraction = scale * std::exp(m * logarithm);
    return {repulsion - attraction, (n * repulsion - m * attraction) * inverse2};
  }
};

}  // namespace mote
