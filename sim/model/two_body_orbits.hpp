// The bodies that go round one point mass, with little else to disturb them.
#pragma once

#include <span>

#include "kernels/gravity/external_potential.hpp"
#include "sim/model/system.hpp"

namespace mote {

struct TwoBodyOrbit {
  int32_t body = 0;                ///< A tag.
  std::optional<int32_t> primary;  ///< A tag, or none for an external point mass.
  double gm = 0;                   ///< Of both.
  double a = 0, e = 0, pericentre = 0;
  double time_to_pericentre = 0;

  double mean_motion() const { return std::sqrt(gm / (a * a * a)); }
  /// The rate is in radians for each unit of time.
  double turning_rate_at_pericentre() const { return std::sqrt(gm * (1 + e) / pericentre) / pericentre; }
  /// How fast leapfrog turns the pericentre backwards, to second order in its step.
  double leapfrog_precession(double dt) const;
};

/// Returns the tag of the heaviest body, which is the first of any equals.
int32_t heaviest_body(const System& system);

/// Whether a few masses hold nearly all that there is. Only then has a system such orbits to find.
bool has_dominant_masses(const System& system, double constant,
                         std::span<const ExternalPotential> potentials);

/// Returns the bound orbits. The bodies pull with the gravitational `constant`, which may be zero.
std::vector<TwoBodyOrbit> two_body_orbits(const System& system, const State& state, double constant,
                                          std::span<const ExternalPotential> potentials = {});

}  // namespace mote
