#pragma once

#include "kernels/forces/pair_result.hpp"
#include "kernels/forces/pair_style_info.hpp"

namespace mote {

/// U = a exp(-r / rho) - c / r^6
template <class Real>
struct Buckingham {
  Real a, rho, c;

  static PairStyleInfo info() {
    return {"buckingham",
            "Buckingham",
            "A exp(-r / rho) - C / r^6.",
            {{"A", "The repulsion.", 1},
             {"rho", "Its range.", 0, 1, 0, PairParameter::Range::positive},
             {"C", "The dispersion.", 1, 6}},
            {"buck", "buck/long"}};
  }

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    const Real inverse = reciprocal_sqrt(r2);
    const Real per_rho = reciprocal(rho);
    const Real repulsion = a * exponential(-r2 * inverse * per_rho);
    const Real attraction = c * square(inverse * inverse * inverse);
    return {repulsion - attraction, (repulsion * per_rho - 6 * attraction * inverse) * inverse};
  }
};

}  // namespace mote
