// Each histogram is kept in many copies, so that few threads add to one word at a time.
#pragma once

#include "kernels/math/fixed_point.hpp"
#include "kernels/observe/cell_list.hpp"

namespace mote {

/// Counts the ordered pairs of a centre and a partner by their distance. Each pair is met once.
struct CountPairs {
  static constexpr int32_t points_per_turn = 256;  ///< This many consecutive points share a copy.

  CellListView list;
  double range = 0;
  int32_t bins = 0, copies = 0;
  std::span<uint64_t> counts;

  MOTE_HOST_DEVICE static uint64_t counts_as(uint32_t first, uint32_t second) {
    return (first & SearchPoint::center) != 0 && (second & SearchPoint::partner) != 0 ? 1 : 0;
  }

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    uint64_t* const copy = counts.data() + static_cast<size_t>(i / points_per_turn % copies) * bins;
    const uint32_t own = list.points[i].roles;
    const double bins_per_length = bins / range;
    list.for_each_near(i, range, i, [&](int32_t j, Vec3d /*offset*/, double distance2) {
      const uint32_t other = list.points[j].roles;
      const uint64_t pairs = counts_as(own, other) + (j != i ? counts_as(other, own) : 0);
      const auto bin = static_cast<int32_t>(std::sqrt(distance2) * bins_per_length);
      if (pairs > 0 && bin < bins) atomic_add(copy[bin], pairs);
    });
  }
};

struct FoldCounts {
  std::span<const uint64_t> counts;
  std::span<double> totals;

  MOTE_HOST_DEVICE void operator()(int32_t bin) const {
    uint64_t total = 0;
    for (size_t index = bin; index < counts.size(); index += totals.size()) total += counts[index];
    totals[bin] = static_cast<double>(total);
  }
};

struct FoldSums {
  FixedPointSums sums;
  std::span<double> totals;

  MOTE_HOST_DEVICE void operator()(int32_t entry) const {
    double total = 0;
    for (size_t index = entry; index < sums.count; index += totals.size()) total += sums.total(index);
    totals[entry] = total;
  }
};

}  // namespace mote
