#include "sim/parameters/cubic_fit.hpp"

#include <algorithm>

namespace mote {

Cubic<double> hermite_cubic(double first, double first_slope, double last, double last_slope) {
  const double rise = last - first;
  return {first, first_slope, 3 * rise - 2 * first_slope - last_slope, first_slope + last_slope - 2 * rise};
}

Cubics cubics_by_differences(std::span<const double> values, double scale) {
  const size_t last = values.size() - 1;
  const auto slope = [&](size_t k) {
    if (k == 0 || k == last) return k == 0 ? values[1] - values[0] : values[last] - values[last - 1];
    if (k == 1 || k == last - 1) return (values[k + 1] - values[k - 1]) / 2;
    return (values[k - 2] - values[k + 2] + 8 * (values[k + 1] - values[k - 1])) / 12;
  };
  Cubics cubics;
  for (size_t k = 0; k < last; ++k)
    cubics.push_back(
        hermite_cubic(scale * values[k], scale * slope(k), scale * values[k + 1], scale * slope(k + 1)));
  return cubics;
}

Cubics cubics_of(const PairTableFile::Table& table, double scale) {
  const std::vector<double>& r = table.distance;
  const double range = r.back() - r.front();
  double finest = range;
  for (size_t k = 1; k < r.size(); ++k) finest = std::min(finest, r[k] - r[k - 1]);
  // An even table keeps its own points.
  const auto given = static_cast<double>(r.size() - 1);
  const auto intervals =
      static_cast<size_t>(range / finest < 1.001 * given ? given : std::min(2 * range / finest, 16 * given));
  const double step = range / static_cast<double>(intervals);
  const auto point = [&](size_t index) {
    const double at = r.front() + step * static_cast<double>(index);
    const auto k = static_cast<size_t>(std::upper_bound(r.begin() + 1, r.end() - 1, at) - r.begin() - 1);
    const double width = r[k + 1] - r[k];
    const Cubic<double> cubic = hermite_cubic(table.energy[k], -table.force[k] * width, table.energy[k + 1],
                                              -table.force[k + 1] * width);
    return std::pair(scale * cubic.value((at - r[k]) / width),
                     scale * cubic.slope((at - r[k]) / width) * step / width);
  };
  Cubics cubics;
  for (size_t index = 0; index < intervals; ++index) {
    const auto [first, first_slope] = point(index);
    const auto [last, last_slope] = point(index + 1);
    cubics.push_back(hermite_cubic(first, first_slope, last, last_slope));
  }
  return cubics;
}

PairTableFile::Table rebuilt_from(TableColumn column, PairTableFile::Table table) {
  const size_t last = table.distance.size() - 1;
  const auto width = [&](size_t k) { return table.distance[k + 1] - table.distance[k]; };
  if (column == TableColumn::force) {
    for (size_t k = last; k-- > 0;)
      table.energy[k] = table.energy[k + 1] + (table.force[k] + table.force[k + 1]) / 2 * width(k);
    return table;
  }
  const auto fall = [&](size_t k) { return (table.energy[k] - table.energy[k + 1]) / width(k); };
  table.force.front() = fall(0);
  table.force.back() = fall(last - 1);
  // From the parabola through each point and its two neighbours.
  for (size_t k = 1; k < last; ++k)
    table.force[k] = (fall(k - 1) * width(k) + fall(k) * width(k - 1)) / (width(k - 1) + width(k));
  return table;
}

std::vector<double> resampled(std::span<const double> values, double old_step, double step, size_t count) {
  std::vector<double> result;
  for (size_t index = 0; index < count; ++index) {
    const double at = static_cast<double>(index) * (step / old_step);
    const size_t k = std::clamp<size_t>(static_cast<size_t>(at), 1, values.size() - 3);
    const double p = std::min(at - static_cast<double>(k), 2.0);
    result.push_back(-p * (p - 1) * (p - 2) / 6 * values[k - 1] + (p * p - 1) * (p - 2) / 2 * values[k] -
                     p * (p + 1) * (p - 2) / 2 * values[k + 1] + p * (p * p - 1) / 6 * values[k + 2]);
  }
  return result;
}

}  // namespace mote
