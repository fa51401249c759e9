#include "sim/builders/astro/radial_field.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"

namespace mote {
namespace {

/// The pull at r of a unit mass on a sphere of radius s. Its potential is -2 / (farthest + nearest).
double shell_pull(double r, double s, double softening) {
  const double farthest = std::sqrt(square(r + s) + square(softening));
  const double nearest = std::sqrt(square(r - s) + square(softening));
  return 2 * ((r + s) / farthest + (r - s) / nearest) / square(farthest + nearest);
}

double pull_of_shells(const RadialGrid& grid, std::span<const double> enclosed, size_t node,
                      double softening) {
  const double r = grid.radius[node];
  if (softening == 0) return enclosed[node] / square(r);
  const double half_step_in = std::exp(-RadialGrid::log_step / 2);
  double pull = 0;
  double inside = 0;
  for (size_t shell = 0; shell < enclosed.size(); ++shell) {
    const double mass = enclosed[shell] - inside;
    if (mass != 0) pull += mass * shell_pull(r, grid.radius[shell] * half_step_in, softening);
    inside = enclosed[shell];
  }
  return pull;
}

}  // namespace

RadialGrid::RadialGrid(std::span<const double> lengths) {
  const auto [shortest, longest] = std::minmax_element(lengths.begin(), lengths.end());
  const double ratio = *longest / *shortest;
  if (ratio > 1e6)
    throw InputError("its scales, heights and cutoffs must be within a factor of 1e6 of each other");
  constexpr double inside = 1e-6;
  constexpr double outside = 1e5;
  radius.resize(static_cast<size_t>(std::log(ratio * outside / inside) / log_step));
  for (size_t i = 0; i < radius.size(); ++i) {
    radius[i] = inside * *shortest * std::exp(log_step * static_cast<double>(i));
  }
}

double RadialGrid::interpolate(std::span<const double> values, double at) const {
  const size_t above = std::upper_bound(radius.begin() + 1, radius.end() - 1, at) - radius.begin();
  return std::lerp(values[above - 1], values[above], std::log(at / radius[above - 1]) / log_step);
}

std::vector<PlummerTerm> plummer_terms(SofteningKernel kernel, double softening) {
  if (kernel == SofteningKernel::none || softening == 0) return {{1, 0}};
  if (kernel == SofteningKernel::plummer) return {{1, softening}};
  // A least-squares fit to the spline's force, good to 2.5% everywhere, with no 1/r^4 tail.
  return {{-3.23105, 1.5 * softening},
          {32.22528, 2 * softening},
          {-65.14053, 2.5 * softening},
          {52.16774, 3 * softening},
          {-15.02144, 3.5 * softening}};
}

std::vector<double> radial_pull(const RadialGrid& grid, std::span<const RadialSource> sources,
                                double softening, const GravitySetting& setting) {
  std::vector<double> pull(grid.radius.size());
  for (const RadialSource& source : sources) {
    for (const PlummerTerm term : plummer_terms(setting.kernel, std::max(softening, source.softening))) {
#pragma omp parallel for if (term.softening > 0)
      for (size_t node = 0; node < pull.size(); ++node) {
        pull[node] +=
            setting.constant * term.weight * pull_of_shells(grid, source.enclosed, node, term.softening);
      }
    }
  }
  return pull;
}

}  // namespace mote
