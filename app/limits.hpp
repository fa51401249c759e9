// The limits that a deck alone can settle, tested before anything is built. Each is tested again on the built
// system, so these need only be sure where they refuse.
#pragma once

#include "sim/config.hpp"
#include "sim/ranks/ranks.hpp"

namespace mote {

/// Throws KeyError.
void check_limits(const Config& config, const Ranks* ranks);

/// For a command that will evaluate the forces on these ranks. Throws RunError, as building the lists would.
void check_lists_fit(const Config& config, const Ranks* ranks);

}  // namespace mote
