// What a checkpoint holds of the system itself, so that it can be read with no deck.
#pragma once

#include "sim/archive.hpp"
#include "sim/builders/structure.hpp"
#include "sim/system.hpp"

namespace mote {

/// Ids, names, charges, links, a file's coefficients and the run's note. With slices, every rank calls it.
void save_labels(Archive& archive, const System& system);

/// The particles, as a part of another run; of copies, the first that is sound. With `ranks` each gets a
/// slice.
Structure structure_in(Archive checkpoint, Ranks* ranks = nullptr);

}  // namespace mote
