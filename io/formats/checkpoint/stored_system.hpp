// What a checkpoint holds of the system itself, so that it can be read with no deck.
#pragma once

#include "sim/comm/archive.hpp"
#include "sim/model/system.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

/// Saves the ids, names, charges, bonded interactions, a file's coefficients and the run's note. With id
/// ranges, every rank must call it.
void save_labels(Archive& archive, const System& system);

/// Returns the particles, or those of the first sound copy. With `ranks`, each rank gets an id range.
Structure structure_in(Archive checkpoint, Communicator* ranks = nullptr);

}  // namespace mote
