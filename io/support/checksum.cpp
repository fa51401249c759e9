#include "io/support/checksum.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <fstream>
#include <vector>

namespace mote {

std::string fingerprint(std::istream& input, std::int64_t limit) {
  std::vector<char> block(std::clamp<std::int64_t>(limit, 0, 1 << 18));
  std::int64_t length = 0;
  uLong sum = 0;
  while (input && length < limit) {
    input.read(block.data(), std::min<std::int64_t>(std::ssize(block), limit - length));
    sum = crc32(sum, reinterpret_cast<const Bytef*>(block.data()), static_cast<uInt>(input.gcount()));
    length += input.gcount();
  }
  return fmt::format("{} bytes, CRC-32 {:08x}", length, sum);
}

std::string fingerprint_of(const std::filesystem::path& path, Extent extent) {
  std::ifstream file(path, std::ios::binary);
  file.seekg(extent.offset);
  return fingerprint(file, extent.bytes);
}

}  // namespace mote
