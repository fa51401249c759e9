// What a stage may do to the velocities before its first step.
#pragma once

#include "sim/config/stage_config.hpp"
#include "sim/engine/engine.hpp"

namespace mote {

void remove_momentum(Engine& engine, const std::vector<bool>& from_replica);

/// A thermostat that scales velocities has nothing to scale in a replica at rest. This gives each such
/// replica Maxwell's velocities at its kT, with no momentum unless a group is driven, and leaves the others
/// as they are.
void thermalize_if_at_rest(Engine& engine, std::span<const double> kt, double degrees, double driven_kinetic,
                           int64_t step);

void recoil(Engine& engine, const RecoilConfig& config);

}  // namespace mote
