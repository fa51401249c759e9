#pragma once

#include "kernels/core/lane_team.hpp"

namespace mote {

/// A team on a GPU has this many loads in flight at once.
constexpr int32_t summed_at_once = 32 * BlockTeam::block;

/// Gives every member the sum of an array, in double.
template <class Real>
MOTE_HOST_DEVICE double sum_in_team(const BlockTeam& team, const Real* array, int32_t count) {
  constexpr int together = summed_at_once / BlockTeam::block;
  double sum = 0;
  for (int32_t first = team.first(); first < count; first += together * BlockTeam::size) {
    // All loads come before any sum, so that they are in flight together.
    std::array<Real, together> values{};
    MOTE_UNROLL
    for (int k = 0; k < together; ++k) {
      if (first + k * BlockTeam::size < count) values[k] = array[first + k * BlockTeam::size];
    }
    MOTE_UNROLL
    for (int k = 0; k < together; k += 2)
      sum += static_cast<double>(values[k]) + static_cast<double>(values[k + 1]);
  }
  return team.sum(sum);
}

}  // namespace mote
