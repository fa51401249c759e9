// What a run takes over from those that wrote its parts' files. These throw KeyError.
#pragma once

#include <span>

#include "sim/model/system.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

/// Returns the deck's constraints, or else those that the parts were last run with. Every rank calls it.
std::optional<ConstraintsConfig> constraints_for(const Config& config, std::span<const Structure> parts);

/// The periodic axes that the parts or their notes agree on, if the deck leaves them open.
std::optional<Vec3<Boundary>> boundaries_of_parts(std::span<const Structure> parts, bool has_box);

/// Sets the system's note and earlier seed, once it has its box.
void write_note(const Config& config, std::span<const Structure> parts, System& system);

}  // namespace mote
