// What `constraints` and `hydrogen_mass` do to a system as it is put together. These throw KeyError.
#pragma once

#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Sets the masses, finds the clusters, and brings the positions and the velocities into line with them.
/// `wanted` are the deck's constraints, or else those of an earlier run.
void constrain_system(const Config& config, const std::optional<ConstraintsConfig>& wanted, System& system);

/// Takes out of the velocities what would change a fixed distance.
void project_velocities(System& system);

}  // namespace mote
