#include "sim/molecules/periodic_middle.hpp"

#include <complex>
#include <numbers>

namespace mote {

static PeriodicMiddle middle_of_counts(std::span<const double> counts) {
  constexpr int narrowest_gap = 3;
  const auto bins = static_cast<int>(counts.size());
  int widest = 0;
  int widest_end = 0;
  for (int bin = 0, gap = 0; bin < 2 * bins; ++bin) {
    gap = counts[bin % bins] > 0 ? 0 : gap + 1;
    if (gap > widest) widest_end = bin + 1;
    widest = std::max(widest, gap);
  }
  std::complex<double> sum;
  double total = 0;
  for (int bin = 0; bin < bins; ++bin) {
    sum += std::polar(counts[bin], 2 * std::numbers::pi * (bin + 0.5) / bins);
    total += counts[bin];
  }
  const double mean = std::arg(sum) / (2 * std::numbers::pi);
  return {widest > 0 ? (widest_end - widest / 2.0) / bins - 0.5 : mean, mean, std::abs(sum) / total,
          widest >= narrowest_gap};
}

std::array<PeriodicMiddle, 3> periodic_middles(std::span<const Vec3d> points, const IdRange& id_range) {
  constexpr size_t bins = 128;
  std::vector<double> counts(3 * bins);
  for (const Vec3d point : points) {
    for (int axis = 0; axis < 3; ++axis) {
      const double place = point[axis] - std::floor(point[axis]);
      ++counts[axis * bins + (place > 0 ? static_cast<size_t>(place * bins) % bins : 0)];
    }
  }
  counts = id_range.allreduce_exact_sums(counts.size(), [&](const auto& add) {
    for (size_t bin = 0; bin < counts.size(); ++bin) add(bin, counts[bin]);
  });
  const auto along = [&](size_t axis) {
    return middle_of_counts(std::span(counts).subspan(axis * bins, bins));
  };
  return {along(0), along(1), along(2)};
}

}  // namespace mote
