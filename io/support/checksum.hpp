#pragma once

#include <cstdint>
#include <filesystem>
#include <istream>
#include <limits>
#include <string>

namespace mote {

/// Returns, as text, the length and CRC-32 of the rest of the stream, up to `limit` bytes.
std::string fingerprint(std::istream& input, std::int64_t limit = std::numeric_limits<std::int64_t>::max());

struct Extent {
  std::int64_t offset = 0;
  std::int64_t bytes = 0;
};

/// Returns the fingerprint of as much of this stretch as the file has.
std::string fingerprint_of(const std::filesystem::path& path, Extent extent);

}  // namespace mote
