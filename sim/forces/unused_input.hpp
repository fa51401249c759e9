// What a system and its potential files bring, set against all the terms of a deck's stages.
#pragma once

#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Throws KeyError for bonded interactions, charges or coefficients that no term uses, unless the deck
/// ignores them, and for masses that contradict a potential file.
void check_input_is_used(const Config& config, const System& system, std::vector<std::string>& warnings);

}  // namespace mote
