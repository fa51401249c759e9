#pragma once

#include <cstdint>
#include <filesystem>
#include <istream>
#include <limits>
#include <string>

namespace mote {

/// The length and CRC-32 of what the stream holds from here on, up to `limit` bytes, as text.
std::string fingerprint(std::istream& input, std::int64_t limit = std::numeric_limits<std::int64_t>::max());

struct Extent {
  std::int64_t offset = 0;
  std::int64_t bytes = 0;
};

/// The same, of as much of this stretch as the file has.
std::string fingerprint_of(const std::filesystem::path& path, Extent extent);

}  // namespace mote
