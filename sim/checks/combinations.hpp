// Features that are each valid, but that together would give a wrong result. These are not errors of the deck
// itself, so a file that stores such a deck still opens.
#pragma once

#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Both throw KeyError. Every rank must call the second.
void check_combinations(const Config& config);
void check_first_motion(const Config& config, const System& system);

/// A thermostat that conserves momentum takes the whole system's drift for heat. This describes a drift whose
/// fraction of the kinetic energy is enough to matter.
std::optional<std::string> drift_taken_for_heat(double fraction, int64_t particles);

}  // namespace mote
