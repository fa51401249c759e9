// Which method sums a system's gravity, and whether it can.
#pragma once

#include "sim/config/forces_config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// About where direct sums and multipoles take equally long on a GPU. One rule serves both devices, so that
/// their results compare.
constexpr int64_t most_direct_sources = 50'000;

bool uses_fmm(const GravityConfig& gravity, const System& system);

/// Returns a line that describes it. Throws KeyError.
std::string check_gravity(const GravityConfig& gravity, const System& system);

}  // namespace mote
