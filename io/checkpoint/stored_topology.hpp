// Resuming builds these again from the deck. They are kept so that a checkpoint can start another run.
#pragma once

#include "sim/archive.hpp"
#include "sim/builders/structure.hpp"
#include "sim/system.hpp"

namespace mote {

/// Links, molecules, charges and the data file's coefficients, where there are any.
void save_topology(Archive& archive, const System& system);
/// The part must have its ids.
void restore_topology(Archive& checkpoint, Structure& part);

}  // namespace mote
