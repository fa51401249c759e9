#pragma once

#include "sim/model/system.hpp"

namespace mote {

/// Returns two atoms for each bond that covalent radii allow, within a residue or between one and the next.
/// Lengths must be in angstrom.
std::vector<int32_t> guessed_bonds(const System& system, std::span<const int32_t> residue_starts);

}  // namespace mote
