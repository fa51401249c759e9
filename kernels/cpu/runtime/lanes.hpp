#pragma once

#include <array>
#include <bit>
#include <cstring>

#include "kernels/math/vec3.hpp"

namespace mote::cpu {

/// Sums are split over this many partial sums on every processor, whatever its vector width.
constexpr int lanes = 8;

template <class T, int Count = lanes>
using Lanes = std::array<T, Count>;

template <class T>
T lane_sum(const Lanes<T>& a) {
  return ((a[0] + a[4]) + (a[2] + a[6])) + ((a[1] + a[5]) + (a[3] + a[7]));
}

/// The vectors are stored by component, so that a loop over them vectorises.
template <class T, int Count = lanes>
struct Vec3Lanes {
  Lanes<T, Count> x{}, y{}, z{};

  Vec3<T> load(int lane) const { return {x[lane], y[lane], z[lane]}; }
  void store(int lane, Vec3<T> value) {
    x[lane] = value.x;
    y[lane] = value.y;
    z[lane] = value.z;
  }
  Vec3<T> sum() const { return {lane_sum(x), lane_sum(y), lane_sum(z)}; }
};

/// Each lane's record is stored word by word, so that a loop over the lanes vectorises. The words are
/// transposed in registers: gather instructions are slow, and so is reloading what scalar stores wrote.
template <class Record, class Word>
class RecordLanes {
 public:
  /// `record_of(lane)` gives a record's address.
  template <class RecordOf>
  void gather(RecordOf record_of) {
    if constexpr (sizeof(Word) == sizeof(uint32_t) && words == 4) {
      transpose_quads(record_of);
    } else if constexpr (sizeof(Word) == sizeof(uint32_t) && words == 2) {
      transpose_pairs(record_of);
    } else {
      for (size_t word = 0; word < words; ++word) gather_word(record_of, word);
    }
  }

  Record load(int lane) const {
    std::array<Word, words> record;
    for (size_t word = 0; word < words; ++word) record[word] = words_[word][lane];
    return std::bit_cast<Record>(record);
  }

 private:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a record may be a single word.
  static constexpr size_t words = sizeof(Record) / sizeof(Word);
  using Quad [[gnu::vector_size(4 * sizeof(Word))]] = Word;
  using Octet [[gnu::vector_size(32)]] = uint32_t;
  using WordQuad [[gnu::vector_size(16)]] = uint32_t;

  template <class RecordOf>
  void gather_word(RecordOf record_of, size_t word) {
    const auto at = [&](int lane) {
      Word value;
      std::memcpy(&value, reinterpret_cast<const char*>(record_of(lane)) + word * sizeof(Word), sizeof(Word));
      return value;
    };
    // A load that spans two recent stores would stall.
    if constexpr (sizeof(Word) == sizeof(uint32_t)) {
      const auto bits = [&](int lane) { return std::bit_cast<uint32_t>(at(lane)); };
      *reinterpret_cast<Aliased*>(words_[word].data()) =
          Octet{bits(0), bits(1), bits(2), bits(3), bits(4), bits(5), bits(6), bits(7)};
      return;
    }
    for (int lane = 0; lane < lanes; lane += 4) {
      const Quad quad = {at(lane), at(lane + 1), at(lane + 2), at(lane + 3)};
      std::memcpy(&words_[word][lane], &quad, sizeof(quad));
    }
  }

  template <class RecordOf>
  void transpose_pairs(RecordOf record_of) {
    using Pairs [[gnu::vector_size(32)]] = uint64_t;
    const auto at = [&](int lane) { return std::bit_cast<uint64_t>(*record_of(lane)); };
    const auto low = reinterpret_cast<Octet>(Pairs{at(0), at(1), at(4), at(5)});
    const auto high = reinterpret_cast<Octet>(Pairs{at(2), at(3), at(6), at(7)});
    *reinterpret_cast<Aliased*>(words_[0].data()) =
        __builtin_shufflevector(low, high, 0, 2, 8, 10, 4, 6, 12, 14);
    *reinterpret_cast<Aliased*>(words_[1].data()) =
        __builtin_shufflevector(low, high, 1, 3, 9, 11, 5, 7, 13, 15);
  }

  template <class RecordOf>
  void transpose_quads(RecordOf record_of) {
    Octet rows[4];
    for (int row = 0; row < 4; ++row) {
      rows[row] =
          __builtin_shufflevector(std::bit_cast<WordQuad>(*record_of(row)),
                                  std::bit_cast<WordQuad>(*record_of(row + 4)), 0, 1, 2, 3, 4, 5, 6, 7);
    }
    const Octet xy_low = __builtin_shufflevector(rows[0], rows[1], 0, 8, 1, 9, 4, 12, 5, 13);
    const Octet xy_high = __builtin_shufflevector(rows[2], rows[3], 0, 8, 1, 9, 4, 12, 5, 13);
    const Octet zw_low = __builtin_shufflevector(rows[0], rows[1], 2, 10, 3, 11, 6, 14, 7, 15);
    const Octet zw_high = __builtin_shufflevector(rows[2], rows[3], 2, 10, 3, 11, 6, 14, 7, 15);
    const Octet columns[4] = {__builtin_shufflevector(xy_low, xy_high, 0, 1, 8, 9, 4, 5, 12, 13),
                              __builtin_shufflevector(xy_low, xy_high, 2, 3, 10, 11, 6, 7, 14, 15),
                              __builtin_shufflevector(zw_low, zw_high, 0, 1, 8, 9, 4, 5, 12, 13),
                              __builtin_shufflevector(zw_low, zw_high, 2, 3, 10, 11, 6, 7, 14, 15)};
    for (size_t word = 0; word < words; ++word) {
      *reinterpret_cast<Aliased*>(words_[word].data()) = columns[word];
    }
  }

  using Aliased [[gnu::vector_size(32), gnu::may_alias]] = uint32_t;
  alignas(32) std::array<Lanes<Word>, words> words_;
};

}  // namespace mote::cpu
