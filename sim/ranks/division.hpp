// What a deck asks of several ranks.
#pragma once

#include "sim/config.hpp"
#include "sim/ranks/domain.hpp"

namespace mote {

/// Throws a KeyError that names whatever cannot be divided among ranks.
void check_divisible(const Config& config);

GhostNeeds ghost_needs(const ForcesConfig& forces, const System& system);

}  // namespace mote
