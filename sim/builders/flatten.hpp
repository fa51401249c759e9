#pragma once

#include "sim/system.hpp"

namespace mote {

/// For a system of two dimensions. Its box becomes open along z and one unit thick, so that a volume is an
/// area. Throws KeyError unless the particles lie and move in one plane of constant z.
void flatten(System& system);

}  // namespace mote
