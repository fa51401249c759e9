#include "sim/measure/density_center.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

namespace mote {
namespace {

constexpr size_t nearest_count = std::tuple_size_v<NearestBodies>;

struct DenseStar {
  Vec3d at, velocity;
  double mass;
  int32_t index = 0;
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

/// Squared distances, masses and indices, nearest first.
using Nearest = std::array<std::tuple<double, double, int32_t>, nearest_count>;

double farthest2_of(const Nearest& nearest) { return std::get<0>(nearest.back()); }

void search(std::span<const DenseStar> stars, int axis, const DenseStar& own, Nearest& nearest) {
  if (stars.empty()) return;
  const size_t middle = stars.size() / 2;
  const Vec3d apart = stars[middle].at - own.at;
  if (const double distance2 = apart.x * apart.x + apart.y * apart.y + apart.z * apart.z;
      &stars[middle] != &own && distance2 < farthest2_of(nearest)) {
    nearest.back() = {distance2, stars[middle].mass, stars[middle].index};
    std::sort(nearest.begin(), nearest.end());
  }
  const std::array halves = {stars.first(middle), stars.subspan(middle + 1)};
  search(halves.at(apart[axis] > 0 ? 0 : 1), (axis + 1) % 3, own, nearest);
  if (square(apart[axis]) < farthest2_of(nearest))
    search(halves.at(apart[axis] > 0 ? 1 : 0), (axis + 1) % 3, own, nearest);
}

Nearest nearest_to(std::span<const DenseStar> stars, const DenseStar& own) {
  Nearest nearest;
  nearest.fill({INFINITY, 0, -1});
  search(stars, 0, own, nearest);
  return nearest;
}

std::vector<double> densities_of(std::span<const DenseStar> stars) {
  std::vector<double> densities(stars.size());
#pragma omp parallel for schedule(dynamic, 256) if (stars.size() > 2000)
  for (size_t i = 0; i < stars.size(); ++i) {
    const Nearest nearest = nearest_to(stars, stars[i]);
    double inside = 0;
    for (size_t k = 0; k + 1 < nearest_count; ++k) inside += std::get<1>(nearest.at(k));
    const double volume = 4 * std::numbers::pi / 3 * std::pow(farthest2_of(nearest), 1.5);
    densities[i] = volume > 0 ? inside / volume : 0;
  }
  return densities;
}

}  // namespace

std::vector<NearestBodies> nearest_bodies(std::span<const Vec3d> positions) {
  std::vector<DenseStar> stars;
  stars.reserve(positions.size());
  for (const Vec3d at : positions) stars.push_back({at, {}, 0, static_cast<int32_t>(stars.size())});
  arrange(stars, 0);
  std::vector<NearestBodies> found(stars.size());
#pragma omp parallel for schedule(dynamic, 256) if (stars.size() > 2000)
  for (size_t i = 0; i < stars.size(); ++i) {  // NOLINT(modernize-loop-convert)
    const Nearest nearest = nearest_to(stars, stars[i]);
    for (size_t k = 0; k < nearest_count; ++k) found[stars[i].index].at(k) = std::get<2>(nearest.at(k));
  }
  return found;
}

std::vector<double> weights_of(const System& bodies) {
  const bool has_mass = std::ranges::any_of(bodies.mass, [](double mass) { return mass > 0; });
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
      stars.size() > nearest_count + 1 ? densities_of(stars) : std::vector<double>();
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
