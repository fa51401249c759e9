#pragma once

#include "kernels/math/portable.hpp"

namespace mote {

/// A number with its derivative along one direction, so that one formula gives both.
struct Dual {
  double value = 0, slope = 0;

  MOTE_HOST_DEVICE Dual operator+(Dual b) const { return {value + b.value, slope + b.slope}; }
  MOTE_HOST_DEVICE Dual operator-(Dual b) const { return {value - b.value, slope - b.slope}; }
  MOTE_HOST_DEVICE Dual operator*(Dual b) const {
    return {value * b.value, slope * b.value + value * b.slope};
  }
  MOTE_HOST_DEVICE Dual operator/(Dual b) const {
    const double quotient = value / b.value;
    return {quotient, (slope - quotient * b.slope) / b.value};
  }
};

MOTE_HOST_DEVICE Dual square_root(Dual x) {
  const double root = std::sqrt(x.value);
  return {root, x.slope / (2 * root)};
}

}  // namespace mote
