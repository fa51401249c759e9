#pragma once

#include "sim/config/forces_config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// The ends of a dihedral feel plain forces, with no cutoff, times this weight.
struct OneFourPair {
  int32_t first, last;
  double weight;
  bool is_shifted = false;  ///< As in LAMMPS's charmmfsw.
};

/// Returns the ends of CHARMM dihedrals, whose weights are for both Lennard-Jones and Coulomb's law.
std::vector<OneFourPair> one_four_pairs_of(const ForcesConfig& forces, const System& system);
/// Returns the 1-4 pairs that the system lists, with their weights for Coulomb's law.
std::vector<OneFourPair> listed_one_four_pairs(const ForcesConfig& forces, const System& system);

}  // namespace mote
