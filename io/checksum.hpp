#pragma once

#include <cstdint>
#include <istream>
#include <limits>
#include <string>

namespace mote {

/// The length and CRC-32 of what the stream holds from here on, up to `limit` bytes, as text.
std::string fingerprint(std::istream& input, std::int64_t limit = std::numeric_limits<std::int64_t>::max());

}  // namespace mote
