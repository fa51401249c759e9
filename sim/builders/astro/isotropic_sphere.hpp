// Spheres whose distribution function f depends on the energy alone, as tables over radius.
#pragma once

#include <span>

#include "sim/builders/parts/sampling.hpp"

namespace mote {

/// The radii rise by a few percent at most, and no body can get beyond the last.
struct SphereTable {
  std::vector<double> radius;
  std::vector<double> enclosed;  ///< This sphere's own mass, in any unit.
  /// The potential above that of the first radius. Counting from the centre keeps a cusp's digits.
  std::vector<double> climb;
  std::vector<double> distribution;  ///< f at the energy of a body at rest at each radius, in any unit.
};

/// Eddington's (1916) formula for f, up to a factor, from -d(density)/d(potential) at each radius.
std::vector<double> eddington_inversion(std::span<const double> climb,
                                        std::span<const double> density_gradient);

/// Draws bodies by inverting cumulative tables, which unlike rejection is as quick in a cusp as elsewhere.
class SphereSampler {
 public:
  /// Only the innermost `mass_share` of the mass is drawn.
  SphereSampler(SphereTable table, double mass_share, PartRandom random);

  RelativeState operator()(uint32_t body) const;

 private:
  /// The cube of the speed with which a body at one radius could just reach another.
  double cubed_speed(size_t from, size_t to) const;
  double draw_speed(size_t node, double share) const;

  SphereTable table_;
  double sampled_mass_;
  PartRandom random_;
  /// [i][j] is the integral of f d(v^3) at radius i, up to the speed that reaches radius i + j.
  std::vector<std::vector<double>> slower_;
};

}  // namespace mote
