// How the types of a topology, which go by name, meet those of other parts.
#pragma once

#include "sim/structure/structure.hpp"

namespace mote {

/// Gives each type's name this ending, so that it joins no other part's.
void rename_types(Structure& part, const std::string& ending);

/// A topology lists only the pairs of its own types that break its mixing rule. Throws KeyError if joining
/// the parts would lose such a pair, or impose it on a part that does not have it.
void check_pairs_survive_joining(std::span<const Structure> parts);

}  // namespace mote
