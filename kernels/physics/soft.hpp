#pragma once

#include "kernels/physics/pair_result.hpp"

namespace mote {

/// U = a (1 + cos(pi r / range)), which lets particles overlap.
template <class Real>
struct Soft {
  Real a, range;

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    const Real r = std::sqrt(r2);
    const Real wave = static_cast<Real>(half_turn) * reciprocal(range);
    const Vec3<Real> turned = on_unit_circle(r * reciprocal(range));
    return {a * (1 + turned.x), r > 0 ? a * wave * turned.y * reciprocal(r) : 0};
  }
};

}  // namespace mote
