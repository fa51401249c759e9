#pragma once

#include "sim/model/system.hpp"

namespace mote {

/// Checks a state that a script gives in place of the present one. Throws InputError.
void check_new_state(const State& state, const State& present, const System& system);

}  // namespace mote
