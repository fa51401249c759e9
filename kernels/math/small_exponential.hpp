#pragma once

#include "kernels/math/portable.hpp"

namespace mote {

/// A GPU would otherwise have to fetch past these instructions at every call.
static MOTE_CALLED_ON_GPU double exp_of_large(double x) { return std::exp(x); }

/// Returns exp(x), by its series if x is small, as the exponents of one step's factors nearly always are.
MOTE_HOST_DEVICE double exp_of_small(double x) {
  if (!(std::abs(x) < 0x1p-7)) return exp_of_large(x);
  const double high = std::fma(std::fma(x, 1.0 / 720, 1.0 / 120), x, 1.0 / 24);
  return std::fma(std::fma(std::fma(std::fma(high, x, 1.0 / 6), x, 0.5), x, 1.0), x, 1.0);
}

}  // namespace mote
