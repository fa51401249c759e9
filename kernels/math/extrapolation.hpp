#pragma once

#include <array>

#include "kernels/math/portable.hpp"

namespace mote {

/// The error of a symmetric method is a series in the square of its step. So its results with `fewest` to
/// `most` steps, summed with these weights, lose the first terms of that series.
MOTE_HOST_DEVICE constexpr double extrapolation_weight(int steps, int fewest, int most) {
  double above = 1;
  double below = 1;
  for (int other = fewest; other <= most; ++other) {
    if (other == steps) continue;
    above *= steps * steps;
    below *= steps * steps - other * other;
  }
  return above / below;
}

struct ColumnWeight {
  double best = 0;
  double error = 0;  ///< These give the change that leaving out the result with one step would make.
};

MOTE_HOST_DEVICE constexpr ColumnWeight column_weight(int steps, int most) {
  const double best = extrapolation_weight(steps, 1, most);
  return {best, best - (steps > 1 ? extrapolation_weight(steps, 2, most) : 0)};
}

/// Returns the weights of the results with one to `most` steps.
template <int Room>
MOTE_HOST_DEVICE constexpr std::array<ColumnWeight, Room> column_weights(int most = Room) {
  std::array<ColumnWeight, Room> weights{};
  for (int steps = 1; steps <= most; ++steps) weights[steps - 1] = column_weight(steps, most);
  return weights;
}

}  // namespace mote
