// Matching the names that users type.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace mote {

std::string lowercase(std::string_view text);
std::string uppercase(std::string_view text);
bool same_name(std::string_view a, std::string_view b);
/// Whether this can serve as a name: not empty, well-formed UTF-8, and free of control characters.
bool is_plain_text(std::string_view text);

/// There must be at least one valid name.
const std::string& nearest_name(std::string_view typed, std::span<const std::string> valid);

/// The end of an error about `typed`: the nearest valid name, and all of them when none is close.
std::string suggestion(std::string_view typed, std::span<const std::string> valid);

}  // namespace mote
