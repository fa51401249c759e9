#pragma once

#include "sim/builders/astro/disc_field.hpp"
#include "sim/builders/parts/sampling.hpp"

namespace mote {

/// Draws a disc's bodies, with Gaussian velocities whose moments solve the Jeans equations.
class DiscSampler {
 public:
  /// The field is that of the whole galaxy.
  DiscSampler(const DiscConfig& disc, const DiscField& field, double gravitational_constant,
              ComponentRandom random);

  RelativeState operator()(uint32_t body) const;

 private:
  struct Moments {
    Vec3d dispersion;  ///< Radial, azimuthal and vertical.
    double rotation = 0;
  };

  /// R in scales and |z| in heights.
  Moments moments_at(double radius, double altitude) const;

  DiscConfig disc_;
  ComponentRandom random_;
  std::vector<std::array<Moments, DiscGrid::layers>> moments_;
};

}  // namespace mote
