// The softened gravity of masses that are spread evenly over spheres about the origin.
#pragma once

#include <span>

#include "sim/builders/parts/builders.hpp"

namespace mote {

/// Radii evenly spaced in the logarithm, from far inside the shortest length to far outside the longest.
struct RadialGrid {
  static constexpr double log_step = 0.025;

  /// Throws InputError if the lengths are too far apart.
  explicit RadialGrid(std::span<const double> lengths);

  /// `values` has one entry for each radius of the grid.
  double interpolate(std::span<const double> values, double at) const;

  std::vector<double> radius;
};

struct PlummerTerm {
  double weight, softening;
};

/// A softening kernel as a sum of Plummer kernels, whose shells and sheets have closed forms.
std::vector<PlummerTerm> plummer_terms(SofteningKernel kernel, double softening);

struct RadialSource {
  std::vector<double> enclosed;  ///< The mass within each radius of the grid.
  double softening = 0;
};

/// The inward acceleration, at each radius, of a body with this softening.
std::vector<double> radial_pull(const RadialGrid& grid, std::span<const RadialSource> sources,
                                double softening, const GravitySetting& setting);

}  // namespace mote
