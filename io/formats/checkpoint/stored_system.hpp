// What a checkpoint holds of the system itself, so that it can be read with no deck.
#pragma once

#include "sim/comm/archive.hpp"
#include "sim/model/system.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

/// Ids, names, charges, bonded interactions, a file's coefficients and the run's note. With id ranges, every
/// rank calls it.
void save_labels(Archive& archive, const System& system);

/// The particles, as a part of another run; of copies, the first that is sound. With `ranks` each gets a
/// id range.
Structure structure_in(Archive checkpoint, Communicator* ranks = nullptr);

}  // namespace mote
