#pragma once

#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Throws KeyError unless all in the deck suits gravity in a periodic box, where it has that or a cosmology.
void check_periodic_gravity(const Config& config, const System& system);

}  // namespace mote
