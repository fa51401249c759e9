#pragma once

#include "sim/config/forces_config.hpp"

namespace mote {

enum class CoulombMethod { pme, reaction_field, direct };

/// Once complete, it has those of the optional values that its method takes.
struct CoulombConfig {
  CoulombMethod method = CoulombMethod::pme;
  std::optional<double> cutoff, accuracy, epsilon_rf;
  double dielectric = 1;
};

inline const std::optional<CoulombConfig>& coulomb_in(const ForcesConfig& forces) {
  return forces.term<std::optional<CoulombConfig>>("coulomb");
}

}  // namespace mote
