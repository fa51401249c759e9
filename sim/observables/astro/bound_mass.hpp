#pragma once

#include "sim/observables/common/observable.hpp"

namespace mote {

/// The row of `bound_mass` for these bodies, which are the replica's or some of them.
Rows bound_mass_of(const System& bodies, const GravityConfig& gravity, Replica replica);

}  // namespace mote
