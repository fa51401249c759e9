#pragma once

#include <array>

#include "kernels/math/portable.hpp"

namespace mote {

/// A cardinal B-spline's values and slopes at `Order` consecutive points (Essmann et al. 1995). As the offset
/// runs from 0 to 1, the weight moves on by one point.
template <class Real, int Order>
struct Spline {
  std::array<Real, Order> weight{}, slope{};

  MOTE_HOST_DEVICE explicit Spline(Real offset) {
    weight[0] = 1;
    MOTE_UNROLL
    for (int degree = 1; degree < Order; ++degree) {
      const auto share = static_cast<Real>(1.0 / degree);
      MOTE_UNROLL
      for (int k = Order - 1; k >= 0; --k) {
        if (k > degree) continue;
        const Real before = k > 0 ? weight[k - 1] : 0;
        const Real reach = offset + static_cast<Real>(degree - k);
        slope[k] = before - weight[k];
        weight[k] = share * std::fma(reach, slope[k], static_cast<Real>(degree + 1) * weight[k]);
      }
    }
  }
};

}  // namespace mote
