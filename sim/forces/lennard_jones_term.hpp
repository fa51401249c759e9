#pragma once

#include <memory>

#include "sim/forces/force_term.hpp"

namespace mote {

struct LennardJonesPair {
  double epsilon = 0;
  double sigma = 0;
  double cutoff = 0;
  bool mixed = false;  ///< Taken from the mixing rule.
};

/// Coefficients for every ordered pair of types. A pair with a type that no particle has may be zero.
struct LennardJonesTable {
  int32_t types = 0;
  std::vector<LennardJonesPair> pairs;
  double cutoff = 0;  ///< The longest in use.

  const LennardJonesPair& at(int32_t a, int32_t b) const { return pairs[a * types + b]; }
  LennardJonesPair& at(int32_t a, int32_t b) { return pairs[a * types + b]; }
};

/// Needs no device. Throws KeyError for whatever would keep the term from running on this system.
LennardJonesTable resolve_lennard_jones(const LennardJonesConfig& config, const System& system);

std::unique_ptr<ForceTerm> make_lennard_jones(const TermContext& context, const LennardJonesConfig& config,
                                              std::span<const System> replicas);

}  // namespace mote
