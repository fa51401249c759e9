// Choices that force fields make differently, and that no coefficient shows.
#pragma once

#include "sim/config/forces_config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Throws KeyError where the mixing rule, a special factor or the law of the charges is in doubt.
void check_conventions(const ForcesConfig& forces, const System& system);

}  // namespace mote
