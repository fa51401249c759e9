#pragma once

#include "sim/builders/assemble.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {

/// The deck's path to a key of this part.
std::string part_key(size_t index, std::string_view key);

/// Builds or reads the next part, and applies the modifiers that need no masses. Throws KeyError.
Structure make_part(const Config& config, std::span<Structure> earlier, const TypeTable& types,
                    const StructureReader& read, Communicator* ranks, const DeviceMaker& make_device);

}  // namespace mote
