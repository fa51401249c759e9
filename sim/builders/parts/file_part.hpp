// A part that comes from a file: in the deck's units, and with every doubt about it settled.
#pragma once

#include "sim/structure/structure.hpp"

namespace mote {

/// Reads the recipe's file, or that of its `molecules`. Every rank calls it. Throws InputError.
Structure read_part(const Config& config, const PartConfig& recipe, const StructureReader& read,
                    Communicator* ranks);

}  // namespace mote
