#pragma once

#include <bit>

#include "kernels/math/random.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

/// A random permutation that needs no table, so that a rank can work out any part of it. It is a Feistel
/// network over the next power of four, applied again until the result is in range.
class Shuffle {
 public:
  Shuffle(int64_t count, RandomPurpose purpose, PartRandom random)
      : count_(count),
        half_bits_(std::max(2, static_cast<int>(std::bit_width(static_cast<uint64_t>(count)) + 1) / 2)),
        purpose_(purpose),
        random_(random) {}

  int64_t operator()(int64_t index) const {
    constexpr uint32_t rounds = 6;
    const uint32_t mask = (1U << half_bits_) - 1;
    do {
      auto left = static_cast<uint32_t>(index >> half_bits_);
      uint32_t right = static_cast<uint32_t>(index) & mask;
      for (uint32_t round = 0; round < rounds; ++round)
        left = std::exchange(right, (left + random_.for_component(round).words(purpose_, right)[0]) & mask);
      index = int64_t{left} << half_bits_ | right;
    } while (index >= count_);
    return index;
  }

 private:
  int64_t count_;
  int half_bits_;
  RandomPurpose purpose_;
  PartRandom random_;
};

}  // namespace mote
