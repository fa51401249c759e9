#pragma once

#include "sim/structure/structure.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {

/// Builds a part with `molecules`. If it sets a box of its own, its solutes among the earlier parts are made
/// whole and give up theirs. Throws InputError.
Structure build_molecules(const Config& config, std::span<Structure> earlier, const TypeTable& types,
                          const StructureReader& read, Communicator* ranks);

}  // namespace mote
