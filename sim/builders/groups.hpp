#pragma once

#include <span>

#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Returns the tags of each group. `part_of` gives each tag's index in the deck's parts. Throws KeyError.
Named<std::vector<int32_t>> select_groups(const Config& config, const System& system,
                                          std::span<const int32_t> part_of);

}  // namespace mote
