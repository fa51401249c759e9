// Features that are each valid, but that together would give a wrong result. These are not errors of the deck
// itself, so a file that stores such a deck still opens.
#pragma once

#include "sim/config.hpp"
#include "sim/system.hpp"

namespace mote {

/// Both throw KeyError. Every rank must call the second.
void check_combinations(const Config& config);
void check_first_motion(const Config& config, const System& system);

}  // namespace mote
