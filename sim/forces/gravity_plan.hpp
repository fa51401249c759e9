// Which method sums a system's gravity, and whether it can.
#pragma once

#include "sim/forces/forces_config.hpp"
#include "sim/system.hpp"

namespace mote {

bool uses_fmm(const GravityConfig& gravity, const System& system);

/// Returns a line that describes it. Throws KeyError.
std::string check_gravity(const GravityConfig& gravity, const System& system);

}  // namespace mote
