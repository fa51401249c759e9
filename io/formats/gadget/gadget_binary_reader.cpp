// Formats 1 and 2 are Fortran records, each between two copies of its length. Format 1 has a header,
// positions, velocities, ids and masses, in that order. Format 2 puts a record with a name before each.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <fstream>
#include <numeric>

#include "io/formats/gadget/gadget.hpp"
#include "io/formats/gadget/gadget_file.hpp"
#include "kernels/core/errors.hpp"

namespace mote {
namespace {

constexpr int64_t gadget_header_bytes = 256;
constexpr int64_t gadget_label_bytes = 8;
constexpr int64_t gadget_marker_bytes = 4;

template <class T>
T decode_gadget_word(const char* bytes, bool swapped) {
  std::array<char, sizeof(T)> word{};
  std::memcpy(word.data(), bytes, sizeof(T));
  if (swapped) std::ranges::reverse(word);
  return std::bit_cast<T>(word);
}

struct GadgetEncoding {
  bool swapped = false;
  bool labelled = false;
};

std::optional<GadgetEncoding> gadget_encoding_of(std::istream& file) {
  std::array<char, 8> start{};
  if (!file.seekg(0).read(start.data(), start.size())) return std::nullopt;
  const bool labelled = std::string_view(&start[gadget_marker_bytes], 4) == "HEAD";
  for (const bool swapped : {false, true}) {
    const auto marker = decode_gadget_word<uint32_t>(start.data(), swapped);
    if (marker == (labelled ? gadget_label_bytes : gadget_header_bytes))
      return GadgetEncoding{swapped, labelled};
  }
  return std::nullopt;
}

/// Finds every block first, so that a cut anywhere is noticed before any body is read.
class GadgetBlocks {
 public:
  struct Block {
    std::string name;
    int64_t offset = 0, bytes = 0;
  };

  explicit GadgetBlocks(std::istream& file) : file_(file) {
    const std::optional<GadgetEncoding> encoding = gadget_encoding_of(file);
    if (!encoding) throw InputError("it does not start like a Gadget binary file");
    encoding_ = *encoding;
    length_ = file.seekg(0, std::ios::end).tellg();
    constexpr size_t most_blocks = 1000;
    const std::array<const char*, 5> usual_order = {"HEAD", "POS ", "VEL ", "ID  ", "MASS"};
    for (int64_t offset = 0; offset < length_;) {
      if (blocks_.size() == most_blocks) throw InputError("it is damaged: it has too many blocks");
      std::string name = blocks_.size() < usual_order.size() ? usual_order[blocks_.size()] : "";
      if (encoding_.labelled) {
        const Block label = next_record(offset);
        if (label.bytes != gadget_label_bytes) throw InputError("it is damaged: a block has no name");
        name = bytes_at(label.offset, 4);
      }
      blocks_.push_back(next_record(offset));
      blocks_.back().name = name;
    }
  }

  GadgetEncoding encoding() const { return encoding_; }

  const Block& find(std::string_view name, std::string_view what) const {
    const auto found = std::ranges::find(blocks_, name, &Block::name);
    if (found == blocks_.end()) throw InputError(fmt::format("it is cut short, or has no block of {}", what));
    return *found;
  }

  std::string bytes_at(int64_t offset, int64_t count) const {
    std::string bytes(count, '\0');
    if (!file_.seekg(offset).read(bytes.data(), count)) throw InputError("it is cut short");
    return bytes;
  }

  /// The block's length tells whether its words are the narrow or the wide type.
  template <class Value, class Narrow, class Wide>
  std::vector<Value> read(std::string_view name, std::string_view what, int64_t count) const {
    const Block& block = find(name, what);
    if (block.bytes != 4 * count && block.bytes != 8 * count) {
      throw InputError(fmt::format("its header promises {} numbers for the {}, but their block has {} bytes",
                                   count, what, block.bytes));
    }
    const std::string bytes = bytes_at(block.offset, block.bytes);
    std::vector<Value> values(count);
    for (int64_t i = 0; i < count; ++i) {
      values[i] = block.bytes == 4 * count
                      ? static_cast<Value>(decode_gadget_word<Narrow>(&bytes[4 * i], encoding_.swapped))
                      : static_cast<Value>(decode_gadget_word<Wide>(&bytes[8 * i], encoding_.swapped));
    }
    return values;
  }

 private:
  uint32_t marker_at(int64_t offset) const {
    return decode_gadget_word<uint32_t>(bytes_at(offset, gadget_marker_bytes).data(), encoding_.swapped);
  }

  Block next_record(int64_t& offset) const {
    const uint32_t marker = marker_at(offset);
    const int64_t start = offset + gadget_marker_bytes;
    // The markers of a block past 4 GB wrap around.
    for (int64_t bytes = marker; start + bytes + gadget_marker_bytes <= length_; bytes += int64_t{1} << 32) {
      if (marker_at(start + bytes) != marker) continue;
      offset = start + bytes + gadget_marker_bytes;
      return {"", start, bytes};
    }
    throw InputError(fmt::format("it is cut short or damaged: the block at byte {} has no end", offset));
  }

  std::istream& file_;
  GadgetEncoding encoding_;
  int64_t length_ = 0;
  std::vector<Block> blocks_;
};

void append_gadget_triples(const std::vector<double>& numbers, std::vector<Vec3d>& vectors) {
  for (size_t i = 0; i < numbers.size(); i += 3)
    vectors.push_back({numbers[i], numbers[i + 1], numbers[i + 2]});
}

}  // namespace

bool is_gadget_binary(const std::filesystem::path& path) {
  std::error_code ignored;
  // Peeking into a pipe would use up its first bytes.
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::ifstream file(path, std::ios::binary);
  return gadget_encoding_of(file).has_value();
}

GadgetHeader read_gadget_binary_header(std::istream& file) {
  const GadgetBlocks blocks(file);
  const GadgetBlocks::Block& block = blocks.find("HEAD", "header fields");
  if (block.bytes != gadget_header_bytes) {
    throw InputError(fmt::format("its header has {} bytes, not GADGET-2's 256", block.bytes));
  }
  const std::string bytes = blocks.bytes_at(block.offset, block.bytes);
  const bool swapped = blocks.encoding().swapped;
  const auto count_at = [&](size_t at) -> int64_t {
    return decode_gadget_word<uint32_t>(&bytes[at], swapped);
  };
  const auto real_at = [&](size_t at) { return decode_gadget_word<double>(&bytes[at], swapped); };
  GadgetHeader header{.dialect = fmt::format("binary format {}", blocks.encoding().labelled ? 2 : 1),
                      .files = std::max<int64_t>(count_at(124), 1),
                      .says_it_is_alone = count_at(124) == 1,
                      .time = real_at(72),
                      .redshift = real_at(80),
                      .omega_matter = real_at(136),
                      .hubble = real_at(152),
                      .omega_lambda = real_at(144),
                      .box_size = Vec3d{1, 1, 1} * real_at(128)};
  for (size_t type = 0; type < GadgetWriter::part_types; ++type) {
    header.counts.push_back(count_at(4 * type));
    header.mass_table.push_back(real_at(24 + 8 * type));
    // Old files have padding where the totals' high words go, and no run could hold a total that needs one.
    header.totals.push_back(count_at(96 + 4 * type));
  }
  return header;
}

void append_gadget_binary(std::istream& file, const GadgetHeader& header, StoredBodies& bodies) {
  const int64_t count = std::accumulate(header.counts.begin(), header.counts.end(), int64_t{0});
  if (count == 0) return;
  const GadgetBlocks blocks(file);
  append_gadget_triples(blocks.read<double, float, double>("POS ", "positions", 3 * count), bodies.position);
  append_gadget_triples(blocks.read<double, float, double>("VEL ", "velocities", 3 * count), bodies.velocity);
  const std::vector<int64_t> ids = blocks.read<int64_t, uint32_t, int64_t>("ID  ", "ids", count);
  bodies.id.insert(bodies.id.end(), ids.begin(), ids.end());

  int64_t with_own_mass = 0;
  for (size_t type = 0; type < header.counts.size(); ++type) {
    if (header.mass_table[type] == 0) with_own_mass += header.counts[type];
  }
  std::vector<double> masses;
  if (with_own_mass > 0) masses = blocks.read<double, float, double>("MASS", "masses", with_own_mass);
  size_t next = 0;
  for (size_t type = 0; type < header.counts.size(); ++type) {
    for (int64_t i = 0; i < header.counts[type]; ++i) {
      bodies.label.push_back(static_cast<int32_t>(type));
      bodies.mass.push_back(header.mass_table[type] == 0 ? masses[next++] : header.mass_table[type]);
    }
  }
}

}  // namespace mote
