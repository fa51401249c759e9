#pragma once

#include "kernels/forces/pair_result.hpp"
#include "kernels/forces/pair_style_info.hpp"

namespace mote {

/// U = depth (exp(-2 a (r - r0)) - 2 exp(-a (r - r0)))
template <class Real>
struct Morse {
  Real depth, a, r0;

  static PairStyleInfo info() {
    return {"morse",
            "Morse",
            "depth (exp(-2 alpha (r - r0)) - 2 exp(-alpha (r - r0))).",
            {{"depth", "Of the well.", 1},
             {"alpha", "Its stiffness.", 0, -1, 0, PairParameter::Range::positive},
             {"r0", "Its place.", 0, 1}},
            {"morse"}};
  }

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    const Real inverse = reciprocal_sqrt(r2);
    const Real decay = exponential(-a * (r2 * inverse - r0));
    return {depth * decay * (decay - 2), 2 * a * depth * decay * (decay - 1) * inverse};
  }
};

}  // namespace mote
