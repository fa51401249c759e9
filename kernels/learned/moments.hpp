// Learned potentials describe a centre by its *moments*: sums over the neighbours of a radial function times
// a harmonic. A thread keeps those of a few functions in registers.
#pragma once

#include <array>
#include <type_traits>

#include "kernels/math/value_and_slope.hpp"
#include "kernels/math/vec3.hpp"

namespace mote {

/// Calls visit(k) for each k below Count. Unrolling keeps arrays in registers, where they fit.
template <int Count, bool Unrolls, class Visit>
MOTE_HOST_DEVICE void repeat(const Visit& visit) {
  if constexpr (Unrolls) {
    MOTE_UNROLL
    for (int k = 0; k < Count; ++k) visit(k);
  } else {
    MOTE_ROLLED
    for (int k = 0; k < Count; ++k) visit(k);
  }
}

/// Calls visit() with a value from 0 to Most, as a constant.
template <int Most, class Visit>
MOTE_HOST_DEVICE void with_constant(int value, const Visit& visit) {
  if (value == Most) return visit(std::integral_constant<int, Most>{});
  if constexpr (Most > 0) with_constant<Most - 1>(value, visit);
}

/// Takes the energy's slope in each moment, and returns its gradient for one neighbour.
template <bool Unrolls, class Y, class Real, size_t Functions>
MOTE_HOST_DEVICE Vec3<Real> gradient_of_moments(const Y& harmonics,
                                                const std::array<ValueAndSlope<Real>, Functions>& functions,
                                                const std::array<typename Y::Values, Functions>& slopes,
                                                Real per_r) {
  constexpr auto count = static_cast<int>(std::tuple_size_v<typename Y::Values>);
  const typename Y::Values values = harmonics.values();
  typename Y::Values weights{};
  Real along = 0;
  repeat<static_cast<int>(Functions), Unrolls>([&](int n) {
    Real sum = 0;
    repeat<count, true>([&](int k) {
      weights[k] = std::fma(slopes[n][k], functions[n].value, weights[k]);
      sum = std::fma(slopes[n][k], values[k], sum);
    });
    along = std::fma(sum, functions[n].slope, along);
  });
  return harmonics.gradient(weights, along, per_r);
}

}  // namespace mote
