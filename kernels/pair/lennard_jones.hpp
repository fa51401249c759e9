#pragma once

#include "kernels/pair/pair_pass.hpp"

namespace mote {

/// U = 4 epsilon ((sigma / r)^12 - (sigma / r)^6)
template <class Real>
struct LennardJones {
  Real repulsion;   ///< 48 epsilon sigma^12
  Real attraction;  ///< 24 epsilon sigma^6

  static LennardJones with(double epsilon, double sigma) {
    const double sigma6 = std::pow(sigma, 6);
    return {static_cast<Real>(48 * epsilon * sigma6 * sigma6), static_cast<Real>(24 * epsilon * sigma6)};
  }

  MOTE_HOST_DEVICE Real energy_at(Real inverse6) const {
    return inverse6 * std::fma(repulsion, inverse6, -2 * attraction) * Real(1.0 / 12);
  }

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    const Real inverse2 = reciprocal(r2);
    const Real inverse6 = inverse2 * inverse2 * inverse2;
    return {.energy = energy_at(inverse6),
            .force_over_r = inverse6 * inverse2 * std::fma(repulsion, inverse6, -attraction)};
  }
};

/// Plain Lennard-Jones is common and cheap enough to deserve loops of its own.
template <class Real>
using LennardJonesPass = PairPass<Truncated<LennardJones<Real>, Real>, Real>;

}  // namespace mote
