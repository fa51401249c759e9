// What is left to do for molecules once the parts are joined. These throw KeyError.
#pragma once

#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Moves the restraints that topologies bring out of the bonded lists, while the atoms are where their files
/// have them.
void take_position_restraints(System& system);

/// Finds the constraints and meets them, places the virtual sites, and draws the parts' velocities. `part_of`
/// gives each tag's index in the deck's parts.
void start_molecules(const Config& config, const std::optional<ConstraintsConfig>& constraints,
                     std::span<const int32_t> part_of, bool moves_atoms, System& system);

}  // namespace mote
