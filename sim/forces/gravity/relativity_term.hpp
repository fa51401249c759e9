#pragma once

#include "sim/forces/term/force_term.hpp"

namespace mote {

/// Returns 1 / c^2, or zero without relativity.
double inverse_light_speed2(const ForcesConfig& forces);

}  // namespace mote
