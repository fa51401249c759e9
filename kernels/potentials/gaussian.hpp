#pragma once

#include "kernels/forces/pair_result.hpp"
#include "kernels/forces/pair_style_info.hpp"

namespace mote {

/// U = epsilon exp(-r^2 / (2 sigma^2))
template <class Real>
struct Gaussian {
  Real epsilon, sigma;

  static PairStyleInfo info() {
    return {
        "gaussian",
        "Gaussian",
        "epsilon exp(-r^2 / (2 sigma^2)).",
        {{"epsilon", "The height.", 1}, {"sigma", "The width.", 0, 1, 0, PairParameter::Range::positive}}};
  }

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    const Real per_sigma2 = reciprocal(sigma * sigma);
    const Real energy = epsilon * exponential(-r2 * per_sigma2 / 2);
    return {energy, energy * per_sigma2};
  }
};

}  // namespace mote
