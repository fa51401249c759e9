#pragma once

#include <cstdlib>
#include <optional>
#include <string_view>

namespace mote {

/// Any value but 0 turns a switch on. Returns nothing if the variable is not set.
inline std::optional<bool> environment_switch(const char* name) {
  const char* const text = std::getenv(name);
  return text != nullptr ? std::optional(std::string_view(text) != "0") : std::nullopt;
}

}  // namespace mote
