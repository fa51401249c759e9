// The hybrid method counts from the central body, and so follows that body's recoil only to second order in
// the step. With a heavy companion the other orbits then go wrong, and the energy error does not show it.
#pragma once

#include <optional>
#include <string>

#include "sim/model/system.hpp"

namespace mote {

/// Describes the worst harm that a stage would do, with the step that would avoid it.
std::optional<std::string> harm_of_companions(const System& system, const State& state, double constant,
                                              double dt, double duration);

}  // namespace mote
