// The limits that a deck alone can settle, tested before anything is built. Each is tested again on the built
// system, so these need only be sure where they refuse.
#pragma once

#include "sim/comm/communicator.hpp"
#include "sim/config/config.hpp"

namespace mote {

/// Throws KeyError.
void check_limits(const Config& config, const Communicator* ranks);

/// Throws RunError if the neighbour lists would be too large for these ranks, as building them would.
void check_lists_fit(const Config& config, const Communicator* ranks);

}  // namespace mote
