// What `constraints` and `hydrogen_mass` do to a system as it is put together. These throw KeyError.
#pragma once

#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Sets the masses, and finds the clusters and networks.
/// `wanted` are the deck's constraints, or else those of an earlier run.
void constrain_system(const Config& config, const std::optional<ConstraintsConfig>& wanted, System& system);

/// Brings the positions and the velocities into line with the constraints.
void meet_constraints(System& system);

/// Takes out of the velocities what would change a fixed distance.
void project_velocities(System& system);

}  // namespace mote
