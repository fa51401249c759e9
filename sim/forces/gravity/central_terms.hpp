// The terms `oblateness` and `migration`.
#pragma once

#include "kernels/gravity/central_forces.hpp"
#include "sim/forces/term/force_term.hpp"

namespace mote {

/// Returns the forces of each oblate body that the system still has.
std::vector<CentralForces> oblate_bodies(const ForcesConfig& forces, const System& system);
/// Returns each body's rates by tag, or nothing if no body migrates. They are about the heaviest body.
std::vector<MigrationRates> migration_rates(const ForcesConfig& forces, const System& system);

}  // namespace mote
