// Many threads add to these sums, which are integers so that the order of arrival cannot change a bit.
#pragma once

#include <limits>

#include "kernels/math/portable.hpp"

namespace mote {

/// Each of the `count` sums is held in 64-bit words worth 2^40, 1, 2^-40 and 2^-80, since one word cannot
/// serve both a tight binary and a distant outlier. A term puts at most 40 bits in a word, which leaves room
/// for 2^23 terms, and touches only the words that its own bits reach.
struct FixedPointSums {
  static constexpr int words = 4;
  static constexpr int planes = words + 1;  ///< The last array counts the terms that did not fit.
  static constexpr double radix = 0x1p40;

  uint64_t* data = nullptr;  ///< planes * count words, zeroed before the first term.
  size_t count = 0;

  MOTE_HOST_DEVICE void add(size_t index, double term) const {
    if (!(std::abs(term) < radix * radix)) {
      atomic_add(data[words * count + index], 1);
      return;
    }
    int word = 0;
    double rest = term * (1 / radix);
    for (int skip = 1; skip < words; ++skip) {
      const bool is_empty = std::abs(rest) < 1;
      word += is_empty ? 1 : 0;
      rest *= is_empty ? radix : 1;
    }
    for (; rest != 0 && word < words; ++word) {
      const auto whole = static_cast<int64_t>(rest);
      atomic_add(data[word * count + index], whole);
      rest = (rest - static_cast<double>(whole)) * radix;
    }
  }

  /// A kernel that had this rare case at each of its many sums would spend its time fetching instructions.
  MOTE_CALLED_ON_GPU static void add_large(FixedPointSums sums, size_t index, float term) {
    sums.add(index, static_cast<double>(term));
  }

  /// This overload gives the same words, and avoids a GPU's slow conversions of doubles.
  MOTE_HOST_DEVICE void add(size_t index, float term) const {
    uint64_t* target = data + index;
    if (!(std::abs(term) < static_cast<float>(radix))) return add_large(*this, index, term);
    MOTE_UNROLL
    for (int word = 1; word < words; ++word) {
      target += count;
      const float whole = std::trunc(term);
      if (whole != 0) atomic_add(*target, static_cast<int64_t>(whole));
      term = (term - whole) * static_cast<float>(radix);
    }
  }

  /// Returns NaN if any term was out of range or not finite.
  MOTE_HOST_DEVICE double total(size_t index) const {
    double sum = 0;
    for (int word = words - 1; word >= 0; --word) {
      sum = sum * (1 / radix) + static_cast<double>(static_cast<int64_t>(data[word * count + index]));
    }
    return data[words * count + index] == 0 ? sum * radix : std::numeric_limits<double>::quiet_NaN();
  }

  MOTE_HOST_DEVICE void clear(size_t index) const {
    for (int plane = 0; plane < planes; ++plane) data[plane * count + index] = 0;
  }
};

}  // namespace mote
