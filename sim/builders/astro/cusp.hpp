#pragma once

#include "sim/builders/astro/isotropic_sphere.hpp"
#include "sim/builders/astro/radial_field.hpp"

namespace mote {

/// The profile of Hernquist (1990) or of Navarro, Frenk & White (1996), with any taper.
class CuspProfile {
 public:
  explicit CuspProfile(const CuspConfig& cusp);

  /// The lengths that a grid must resolve.
  std::vector<double> lengths() const;

  /// The mass within each radius, for this value of the deck's `mass`.
  std::vector<double> enclosed(const RadialGrid& grid, double mass) const;

  /// What the bodies' masses add up to, over the deck's `mass`.
  double total_share(const RadialGrid& grid) const;

  /// Isotropic bodies that keep this profile under a pull given at each radius.
  SphereSampler sampler(const RadialGrid& grid, std::span<const double> pull, PartRandom random) const;

 private:
  // In these two functions, x is the radius over the scale.
  double density(double x) const;
  /// -dln(density)/dln(x)
  double steepness(double x) const;

  double outer_power_;
  double norm_;
  double scale_;
  std::optional<double> cutoff_;  ///< Over the scale.
  double taper_power_ = 0;
};

}  // namespace mote
