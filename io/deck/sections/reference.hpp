#pragma once

#include <string>

namespace mote {

/// Generates docs/deck-reference.md from the declarations.
std::string deck_reference();

}  // namespace mote
