// Dotted paths such as run.0.steps or run.warm.steps. A list item goes by its position or its `name`, and a
// list of one item and that item alone are interchangeable.
#pragma once

#include "sim/text/document.hpp"

namespace mote {

/// Makes any maps that are missing. Throws InputError.
void set_key(Document& deck, std::string_view path, Document value);
/// Calls set_key() for an assignment of the form KEY.PATH=VALUE.
void apply_override(Document& deck, const std::string& assignment);

/// Returns "origin: path", with the origin of the deepest key on the path that the deck has.
std::string locate(const Document& deck, std::string_view path);

}  // namespace mote
