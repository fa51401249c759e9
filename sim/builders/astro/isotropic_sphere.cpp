#include "sim/builders/astro/isotropic_sphere.hpp"

#include <algorithm>

namespace mote {
namespace {

struct PlaceInTable {
  size_t interval;
  double fraction;
};

PlaceInTable place_in(std::span<const double> rising, double value) {
  const size_t interval = std::upper_bound(rising.begin() + 1, rising.end() - 1, value) - rising.begin() - 1;
  const double width = rising[interval + 1] - rising[interval];
  return {interval, width > 0 ? std::clamp((value - rising[interval]) / width, 0.0, 1.0) : 0};
}

}  // namespace

// f(E) is the integral of rho''(potential) / sqrt(potential - E) from E outwards. With rho' linear in
// each interval the integral is exact, singular end and all.
std::vector<double> eddington_inversion(std::span<const double> climb,
                                        std::span<const double> density_gradient) {
  std::vector<double> distribution(climb.size());
  for (size_t i = 0; i < climb.size(); ++i) {
    double sum = 0;
    double inner_root = 0;
    for (size_t j = i + 1; j < climb.size(); ++j) {
      const double outer_root = std::sqrt(climb[j] - climb[i]);
      if (outer_root > 0) sum += (density_gradient[j - 1] - density_gradient[j]) / (inner_root + outer_root);
      inner_root = outer_root;
    }
    distribution[i] = std::max(sum, 0.0);
  }
  return distribution;
}

SphereSampler::SphereSampler(SphereTable table, double mass_share, PartRandom random)
    : table_(std::move(table)), sampled_mass_(mass_share * table_.enclosed.back()), random_(random) {
  const std::vector<double>& f = table_.distribution;
  for (size_t i = 0; i + 1 < f.size(); ++i) {
    std::vector<double>& slower = slower_.emplace_back(f.size() - i);
    double below = 0;
    for (size_t j = i + 1; j < f.size(); ++j) {
      const double above = cubed_speed(i, j);
      slower[j - i] = slower[j - i - 1] + (f[j - 1] + f[j]) / 2 * (above - below);
      below = above;
    }
  }
}

double SphereSampler::cubed_speed(size_t from, size_t to) const {
  const double speed2 = 2 * (table_.climb[to] - table_.climb[from]);
  return speed2 * std::sqrt(speed2);
}

double SphereSampler::draw_speed(size_t node, double share) const {
  const auto [interval, fraction] = place_in(slower_[node], share * slower_[node].back());
  return std::cbrt(
      std::lerp(cubed_speed(node, node + interval), cubed_speed(node, node + interval + 1), fraction));
}

RelativeState SphereSampler::operator()(uint32_t body) const {
  const RandomWords shares = random_.words(RandomPurpose::radii, body);
  const auto [interval, fraction] = place_in(table_.enclosed, uniform<double>(shares[0]) * sampled_mass_);
  const double radius = std::lerp(table_.radius[interval], table_.radius[interval + 1], fraction);

  // The nearest radius gives the speed as a share of the escape speed, so that every body is bound.
  const std::vector<double>& climb = table_.climb;
  const size_t node = std::min(interval + (fraction > 0.5 ? 1 : 0), slower_.size() - 1);
  const double depth = climb.back() - std::lerp(climb[interval], climb[interval + 1], fraction);
  const double speed =
      draw_speed(node, uniform<double>(shares[1])) * std::sqrt(depth / (climb.back() - climb[node]));

  const RandomWords angles = random_.words(RandomPurpose::directions, body);
  return {random_direction(angles[0], angles[1]) * radius, random_direction(angles[2], angles[3]) * speed};
}

}  // namespace mote
