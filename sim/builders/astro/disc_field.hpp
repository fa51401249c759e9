// The gravity of a disc whose density is proportional to exp(-R / scale) sech^2(z / height).
#pragma once

#include "sim/builders/astro/radial_field.hpp"

namespace mote {

/// Points above the plane, in rings evenly spaced in ln(R) and layers evenly spaced in z.
struct DiscGrid {
  static constexpr int rings = 161;
  static constexpr int layers = 65;
  static constexpr double log_step = 0.05;
  static constexpr double innermost = 0.01;    ///< In scales. The outermost is 30.
  static constexpr double layer_step = 0.125;  ///< In heights.

  static double radius(int ring) { return innermost * std::exp(log_step * ring); }
};

struct DiscPull {
  double inward = 0, downward = 0;
};

/// The field is indexed by ring, then by layer.
using DiscField = std::vector<std::array<DiscPull, DiscGrid::layers>>;

/// The disc's pull on its own bodies.
DiscField disc_self_gravity(const DiscConfig& disc, double softening, const GravitySetting& setting);

/// The disc's mass within a sphere of each radius.
std::vector<double> disc_mass_in_spheres(const DiscConfig& disc, const RadialGrid& grid);

}  // namespace mote
