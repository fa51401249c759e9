#include "sim/observables/structure/wave_vectors.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <tuple>

namespace mote {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

/// The waves with these periods along the first two edges differ only in kz.
void add_wave_column(const Box& box, int32_t a, int32_t b, double low, double high,
                     std::vector<Vec3i>& waves) {
  const Vec3d base = wave_vector(box, {a, b, 0});
  const double across2 = square(base.x) + square(base.y);
  if (across2 > square(high)) return;
  if (!box.periodic(2)) {
    if (across2 > square(low) && std::pair(a, b) > std::pair(0, 0)) waves.push_back({a, b, 0});
    return;
  }
  const double outer = std::sqrt(square(high) - across2);
  const double inner = std::sqrt(std::max(0.0, square(low) - across2));
  const auto periods_at = [&](double kz) {
    return static_cast<int32_t>(std::floor((kz - base.z) * box.size.z / full_turn));
  };
  const int32_t gap_start = periods_at(-inner) + 1;
  const int32_t gap_end = periods_at(inner);
  const int32_t last = periods_at(outer) + 1;
  for (int32_t c = periods_at(-outer); c <= last; c = c == gap_start ? std::max(c + 1, gap_end) : c + 1) {
    const double length = norm(wave_vector(box, {a, b, c}));
    if (length > low && length <= high && std::tuple(a, b, c) > std::tuple(0, 0, 0))
      waves.push_back({a, b, c});
  }
}

}  // namespace

Vec3d wave_vector(const Box& box, Vec3i periods) {
  const double x = full_turn * periods.x / box.size.x;
  const double y = (full_turn * periods.y - x * box.xy) / box.size.y;
  return {x, y, (full_turn * periods.z - x * box.xz - y * box.yz) / box.size.z};
}

std::vector<Vec3i> waves_in_shell(const Box& box, double low, double high, size_t most) {
  const int64_t reach = static_cast<int64_t>(high * box.size.y / full_turn) + 1;
  const int64_t in_row = 2 * reach + 1;
  const int64_t columns = in_row * (static_cast<int64_t>(high * box.size.x / full_turn) + 1);
  // A stride near the golden section meets each column once, and spreads any number of them evenly.
  auto stride = static_cast<int64_t>(static_cast<double>(columns) / std::numbers::phi);
  while (std::gcd(stride, columns) != 1) ++stride;
  std::vector<Vec3i> waves;
  int64_t column = 0;
  for (int64_t met = 0; met < columns && waves.size() < most; ++met) {
    column = (column + stride) % columns;
    const auto a = static_cast<int32_t>(column / in_row);
    const auto b = static_cast<int32_t>(column % in_row - reach + std::llround(a * box.xy / box.size.x));
    add_wave_column(box, a, b, low, high, waves);
  }
  waves.resize(std::min(waves.size(), most));
  return waves;
}

}  // namespace mote
