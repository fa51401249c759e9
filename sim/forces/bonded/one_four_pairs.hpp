#pragma once

#include "sim/config/forces_config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// The ends of a CHARMM dihedral feel the plain Lennard-Jones and Coulomb forces times this weight.
struct OneFourPair {
  int32_t first, last;
  double weight;
};

std::vector<OneFourPair> one_four_pairs_of(const ForcesConfig& forces, const System& system);

}  // namespace mote
