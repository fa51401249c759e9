#pragma once

#include "kernels/physics/pair_result.hpp"

namespace mote {

/// U = epsilon exp(-r^2 / (2 sigma^2))
template <class Real>
struct Gaussian {
  Real epsilon, sigma;

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    const Real per_sigma2 = reciprocal(sigma * sigma);
    const Real energy = epsilon * std::exp(-r2 * per_sigma2 / 2);
    return {energy, energy * per_sigma2};
  }
};

}  // namespace mote
