#include "sim/integrators/nbody/jacobi_order.hpp"

#include <algorithm>
#include <numeric>

namespace mote {
namespace {

/// A mass goes by its semi-major axis, and one that is only passing goes last. A massless body goes by its
/// pericentre, since its drift should be about no mass that it passes inside of.
double size_of_orbit(Vec3d at, Vec3d moving, double mu, bool has_mass) {
  const double per_axis = 2 / norm(at) - norm2(moving) / mu;
  if (has_mass) return per_axis > 0 ? 1 / per_axis : INFINITY;
  const double rectum = norm2(cross(at, moving)) / mu;
  return rectum / (1 + std::sqrt(std::fmax(1 - rectum * per_axis, 0.0)));
}

}  // namespace

std::vector<int32_t> jacobi_order(std::span<const double> masses, const State& state, double constant) {
  const auto central = static_cast<int32_t>(std::ranges::max_element(masses) - masses.begin());
  std::vector<std::pair<double, int32_t>> others;
  others.reserve(masses.size());
  for (int32_t tag = 0; tag < std::ssize(masses); ++tag) {
    if (tag != central) others.emplace_back(norm2(state.position[tag] - state.position[central]), tag);
  }
  std::ranges::sort(others);
  // Each orbit is taken about all that is nearer now, or a binary's motion would distort those around it.
  double mass = masses[central];
  Vec3d center = state.position[central];
  Vec3d drift = state.velocity[central];
  for (auto& [size, tag] : others) {
    const Vec3d at = state.position[tag] - center;
    const Vec3d moving = state.velocity[tag] - drift;
    mass += masses[tag];
    size = size_of_orbit(at, moving, constant * mass, masses[tag] > 0);
    center = scale_add(masses[tag] / mass, at, center);
    drift = scale_add(masses[tag] / mass, moving, drift);
  }
  std::ranges::sort(others);
  std::vector<int32_t> order;
  order.reserve(masses.size());
  order.push_back(central);
  for (const auto& [size, tag] : others) order.push_back(tag);
  return order;
}

void keep_jacobi_order(Archive& archive, std::span<int32_t> order) {
  const std::string name = "whfast/order";
  if (!archive.restoring()) {
    if (!std::ranges::is_sorted(order)) archive.put(name, std::vector(order.begin(), order.end()));
    return;
  }
  std::iota(order.begin(), order.end(), 0);
  if (!archive.has(name)) return;
  const std::vector<int32_t>& saved = archive.array<int32_t>(name, order.size());
  std::vector<int32_t> sorted = saved;
  std::ranges::sort(sorted);
  if (!std::ranges::equal(sorted, order)) Archive::fail(name);
  std::ranges::copy(saved, order.begin());
}

}  // namespace mote
