#pragma once

#include "sim/config/forces_config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// The ends of a CHARMM dihedral, which feel this share of plain Lennard-Jones and Coulomb forces.
struct OneFourPair {
  int32_t first, last;
  double weight;
};

std::vector<OneFourPair> one_four_pairs_of(const ForcesConfig& forces, const System& system);

}  // namespace mote
