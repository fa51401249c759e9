#include "io/formats/gromacs/xtc_packing.hpp"
#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>
#include "kernels/core/errors.hpp"

namespace mote {

namespace {

__extension__ using XtcNumber = unsigned __int128;

constexpr int32_t fewest_step_bits = 9, most_step_bits = 72;
constexpr size_t longest_xtc_run = 8;

/// Returns how many values each axis of a step has, so that all three fit in these bits.
int64_t step_radix(int32_t bits) {
  // The format's own table departs from the formula in three places.
  if (bits == 37) return 5060;
  return static_cast<int64_t>(std::exp2(bits / 3.0) + 1e-6) - (bits == 57 || bits == 69 ? 1 : 0);
}

struct XtcRadices {
  static XtcRadices of_box(Vec3i low, Vec3i high) {
    XtcRadices radices{high.as<int64_t>() - low.as<int64_t>() + Vec3<int64_t>{1, 1, 1}};
    const Vec3<int64_t>& sizes = radices.sizes;
    if (std::min({sizes.x, sizes.y, sizes.z}) < 1) throw InputError("a frame's bounds are damaged");
    if (std::max({sizes.x, sizes.y, sizes.z}) > 0xffffff) return radices;
    for (XtcNumber product = static_cast<XtcNumber>(sizes.x * sizes.y) * sizes.z; product > 0; product >>= 1)
      ++radices.bits;
    return radices;
  }
  static XtcRadices of_step(int32_t bits) { return {Vec3<int64_t>{1, 1, 1} * step_radix(bits), bits}; }

  int bits_along(int axis) const { return std::bit_width(static_cast<uint64_t>(sizes[axis])); }
  Vec3<int64_t> middle() const { return Vec3<int64_t>{1, 1, 1} * (sizes.x / 2); }

  Vec3<int64_t> sizes;
  int32_t bits = 0;  ///< It is zero if the box is so large that each axis has bits of its own.
};

/// Bits go from the most significant, but the bytes of three digits go from the least.
class XtcBitWriter {
 public:
  void put(uint64_t value, int bits) {
    pending_ = pending_ << bits | value;
    for (count_ += bits; count_ >= 8; count_ -= 8) bytes_ += static_cast<char>(pending_ >> (count_ - 8));
  }
  void put(Vec3<int64_t> digits, const XtcRadices& radices) {
    for (int axis = 0; axis < 3 && radices.bits == 0; ++axis) put(digits[axis], radices.bits_along(axis));
    XtcNumber number =
        (static_cast<XtcNumber>(digits.x) * radices.sizes.y + digits.y) * radices.sizes.z + digits.z;
    for (int left = radices.bits; left > 0; left -= 8, number >>= 8)
      put(static_cast<uint8_t>(number), std::min(left, 8));
  }
  std::string finish() && {
    put(0, (8 - count_) % 8);
    return std::move(bytes_);
  }

 private:
  std::string bytes_;
  uint64_t pending_ = 0;
  int count_ = 0;
};

class XtcBitReader {
 public:
  explicit XtcBitReader(std::string_view bytes) : bytes_(bytes) {}

  int64_t get(int bits) {
    for (; count_ < bits; count_ += 8, bytes_.remove_prefix(1)) {
      if (bytes_.empty()) throw InputError("a frame has too few positions");
      pending_ = pending_ << 8 | static_cast<uint8_t>(bytes_.front());
    }
    count_ -= bits;
    return static_cast<int64_t>(pending_ >> count_ & ((uint64_t{1} << bits) - 1));
  }
  Vec3<int64_t> get(const XtcRadices& radices) {
    if (radices.bits == 0)
      return {get(radices.bits_along(0)), get(radices.bits_along(1)), get(radices.bits_along(2))};
    XtcNumber number = 0;
    for (int done = 0; done < radices.bits; done += 8)
      number |= static_cast<XtcNumber>(get(std::min(radices.bits - done, 8))) << done;
    Vec3<int64_t> digits;
    for (int axis = 2; axis >= 0; number /= radices.sizes[axis--])
      digits[axis] = static_cast<int64_t>(number % radices.sizes[axis]);
    return digits;
  }

 private:
  std::string_view bytes_;
  uint64_t pending_ = 0;
  int count_ = 0;
};

/// In a run the second atom is written in full, and the steps lead to the first, the third, the fourth and
/// on.
std::string pack_xtc_with(std::span<const Vec3i> points, Vec3i low, const XtcRadices& full,
                          const XtcRadices& step) {
  XtcBitWriter writer;
  std::optional<size_t> last_run;
  std::vector<Vec3<int64_t>> steps;
  for (; !points.empty(); points = points.subspan(steps.size() + 1)) {
    steps.clear();
    for (size_t k = 1; k < std::min(points.size(), longest_xtc_run + 1); ++k) {
      const Vec3<int64_t> digits = points[k == 1 ? 0 : k].as<int64_t>() -
                                   points[k == 1   ? 1
                                          : k == 2 ? 0
                                                   : k - 1]
                                       .as<int64_t>() +
                                   step.middle();
      if (std::min({digits.x, digits.y, digits.z}) < 0 ||
          std::max({digits.x, digits.y, digits.z}) >= step.sizes.x)
        break;
      steps.push_back(digits);
    }
    writer.put(points[steps.empty() ? 0 : 1].as<int64_t>() - low.as<int64_t>(), full);
    const bool is_new_run = std::exchange(last_run, steps.size()) != steps.size();
    writer.put(is_new_run ? 1 : 0, 1);
    // The remainder 1 says that the steps keep their bits.
    if (is_new_run) writer.put(3 * steps.size() + 1, 5);
    for (const Vec3<int64_t> digits : steps) writer.put(digits, step);
  }
  return std::move(writer).finish();
}

}  // namespace

XtcPositions XtcPositions::pack(std::span<const Vec3i> points) {
  XtcPositions best{points.front(), points.front()};
  for (const Vec3i point : points) {
    for (int axis = 0; axis < 3; ++axis) {
      best.low[axis] = std::min(best.low[axis], point[axis]);
      best.high[axis] = std::max(best.high[axis], point[axis]);
    }
  }
  // In thousandths of a nanometre, these suit water, chains of atoms, and beads.
  for (const int32_t bits : {23, 26, 30}) {
    std::string bytes =
        pack_xtc_with(points, best.low, XtcRadices::of_box(best.low, best.high), XtcRadices::of_step(bits));
    if (best.bytes.empty() || bytes.size() < best.bytes.size())
      best = {best.low, best.high, bits, std::move(bytes)};
  }
  return best;
}

std::vector<Vec3i> XtcPositions::unpack(size_t count) const {
  const XtcRadices full = XtcRadices::of_box(low, high);
  XtcBitReader reader(bytes);
  std::vector<Vec3i> points;
  int32_t bits = small_bits;
  for (int64_t run = 0; points.size() < count;) {
    if (bits < fewest_step_bits || bits > most_step_bits) throw InputError("a frame's steps are damaged");
    const XtcRadices step = XtcRadices::of_step(bits);
    Vec3<int64_t> point = reader.get(full) + low.as<int64_t>();
    points.push_back(point.as<int32_t>());
    if (reader.get(1) == 1) {
      const int64_t code = reader.get(5);
      run = code / 3;
      bits += static_cast<int32_t>(code % 3) - 1;
    }
    for (int64_t k = 0; k < run; ++k) {
      point += reader.get(step) - step.middle();
      points.insert(points.end() - (k == 0 ? 1 : 0), point.as<int32_t>());
    }
  }
  if (points.size() != count) throw InputError("a frame has too many positions");
  return points;
}

}  // namespace mote
