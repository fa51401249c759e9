#include "sim/observables/density_center.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

namespace mote {
namespace {

constexpr size_t neighbors = 6;

struct DenseStar {
  Vec3d at, velocity;
  double mass;
};

/// A k-d tree in place: each range's middle element splits it, along the axes in turn.
void arrange(std::span<DenseStar> stars, int axis) {
  if (stars.size() < 2) return;
  const size_t middle = stars.size() / 2;
  std::nth_element(stars.begin(), stars.begin() + middle, stars.end(),
                   [&](const DenseStar& a, const DenseStar& b) { return a.at[axis] < b.at[axis]; });
  arrange(stars.first(middle), (axis + 1) % 3);
  arrange(stars.subspan(middle + 1), (axis + 1) % 3);
}

/// Squared distances and masses, nearest first.
using Nearest = std::array<std::pair<double, double>, neighbors>;

void search(std::span<const DenseStar> stars, int axis, const DenseStar& own, Nearest& nearest) {
  if (stars.empty()) return;
  const size_t middle = stars.size() / 2;
  const Vec3d apart = stars[middle].at - own.at;
  if (const double distance2 = apart.x * apart.x + apart.y * apart.y + apart.z * apart.z;
      &stars[middle] != &own && distance2 < nearest.back().first) {
    nearest.back() = {distance2, stars[middle].mass};
    std::sort(nearest.begin(), nearest.end());
  }
  const std::array halves = {stars.first(middle), stars.subspan(middle + 1)};
  search(halves.at(apart[axis] > 0 ? 0 : 1), (axis + 1) % 3, own, nearest);
  if (square(apart[axis]) < nearest.back().first)
    search(halves.at(apart[axis] > 0 ? 1 : 0), (axis + 1) % 3, own, nearest);
}

std::vector<double> densities_of(std::span<const DenseStar> stars) {
  std::vector<double> densities(stars.size());
#pragma omp parallel for schedule(dynamic, 256) if (stars.size() > 2000)
  for (size_t i = 0; i < stars.size(); ++i) {
    Nearest nearest;
    nearest.fill({INFINITY, 0});
    search(stars, 0, stars[i], nearest);
    double inside = 0;
    for (size_t k = 0; k + 1 < neighbors; ++k) inside += nearest.at(k).second;
    const double volume = 4 * std::numbers::pi / 3 * std::pow(nearest.back().first, 1.5);
    densities[i] = volume > 0 ? inside / volume : 0;
  }
  return densities;
}

}  // namespace

std::vector<double> weights_of(const System& bodies) {
  const bool has_mass =
      std::any_of(bodies.mass.begin(), bodies.mass.end(), [](double mass) { return mass > 0; });
  return has_mass ? bodies.mass : std::vector(bodies.mass.size(), 1.0);
}

Vec3d weighted_mean(std::span<const Vec3d> values, std::span<const double> weights) {
  Vec3d sum;
  for (size_t i = 0; i < values.size(); ++i) sum += values[i] * weights[i];
  return sum * (1 / std::accumulate(weights.begin(), weights.end(), 0.0));
}

DensityCore find_core(const System& bodies) {
  const State& state = bodies.state;
  const std::vector<double> weights = weights_of(bodies);
  const size_t stride = divide_up<size_t>(weights.size(), 1 << 16) | 1;
  std::vector<DenseStar> stars;
  for (size_t i = 0; i < weights.size(); i += stride) {
    if (weights[i] > 0)
      stars.push_back({state.position[i], state.velocity[i], weights[i] * static_cast<double>(stride)});
  }
  arrange(stars, 0);
  const std::vector<double> densities =
      stars.size() > neighbors + 1 ? densities_of(stars) : std::vector<double>();
  const double total = std::accumulate(densities.begin(), densities.end(), 0.0);
  if (total == 0) return {weighted_mean(state.position, weights), weighted_mean(state.velocity, weights)};
  DensityCore core;
  for (size_t i = 0; i < stars.size(); ++i) {
    core.center += stars[i].at * (densities[i] / total);
    core.velocity += stars[i].velocity * (densities[i] / total);
    core.density += densities[i] * (densities[i] / total);
  }
  double radius2 = 0;
  for (size_t i = 0; i < stars.size(); ++i)
    radius2 += norm2(stars[i].at - core.center) * (densities[i] / total) * (densities[i] / core.density);
  core.radius = std::sqrt(radius2);
  return core;
}

}  // namespace mote
