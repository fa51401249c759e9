#pragma once

#include <string>

namespace mote {

/// docs/deck-reference.md, from the declarations.
std::string deck_reference();

}  // namespace mote
