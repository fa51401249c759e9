#pragma once

#include "sim/engine/engine.hpp"

namespace mote {

/// A thermostat that scales velocities has nothing to scale in a replica at rest. This gives each such
/// replica Maxwell's velocities at its kT, with no momentum unless a group is driven, and leaves the others
/// as they are.
void thermalize_if_at_rest(Engine& engine, std::span<const double> kt, double degrees, double driven_kinetic,
                           int64_t step);

}  // namespace mote
