#pragma once

#include "kernels/forces/pair_result.hpp"

namespace mote {

/// The mesh of LJ-PME gives every pair -G (1 - g) / r^6, where g = exp(-x) (1 + x + x^2 / 2) and x = (beta
/// r)^2. This potential takes that away again.
template <class Real>
struct SmoothDispersion {
  Real strength;  ///< G beta^6
  Real beta2;

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    const Real x = beta2 * r2;
    const Real decay = std::exp(-x);
    // This is exp(-x) times the sum of x^k / (k + 4)!, whose closed form cancels for a small x.
    Real rest = 0;
    if (x < 2) {
      constexpr int terms = sizeof(Real) == sizeof(float) ? 10 : 19;
      for (int k = terms; k > 0; --k) rest = (rest + 1) * x * (1 / static_cast<Real>(k + 4));
      rest = decay * (rest + 1) * Real(1.0 / 24);
    } else {
      rest = (1 - decay * (1 + x * (1 + x * (Real(0.5) + x * Real(1.0 / 6))))) * reciprocal(square(x * x));
    }
    return {strength * (decay * Real(1.0 / 6) + x * rest), 6 * beta2 * strength * rest};
  }
};

}  // namespace mote
