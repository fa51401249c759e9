#pragma once

#include "kernels/math/portable.hpp"

namespace mote {

/// Holds a function of one variable at one point.
template <class Real>
struct ValueAndSlope {
  Real value = 0, slope = 0;

  MOTE_HOST_DEVICE void add(Real weight, ValueAndSlope term) {
    value = std::fma(weight, term.value, value);
    slope = std::fma(weight, term.slope, slope);
  }

  MOTE_HOST_DEVICE ValueAndSlope operator*(ValueAndSlope other) const {
    return {value * other.value, slope * other.value + value * other.slope};
  }
};

}  // namespace mote
