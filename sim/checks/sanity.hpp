// The usual mistakes in a deck that is nonetheless valid. Each function returns warnings.
#pragma once

#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Time steps far too long or short for the system's own time scale, as a slip in the units makes them.
std::vector<std::string> doubtful_time_steps(const Config& config, const System& system);

/// Charges that nothing feels, and lengths or rates that were probably meant in another unit.
std::vector<std::string> doubtful_settings(const Config& config, const System& system);

}  // namespace mote
