#pragma once

#include "kernels/math/portable.hpp"

namespace mote {

/// A WorkShare picks one rank's part of some work that any rank could do.
struct WorkShare {
  int32_t rank = 0, ranks = 1;

  /// Each rank takes one contiguous range of the `count` items.
  MOTE_HOST_DEVICE int32_t begin(int32_t count) const {
    return static_cast<int32_t>(int64_t{count} * rank / ranks);
  }
  MOTE_HOST_DEVICE int32_t end(int32_t count) const { return WorkShare{rank + 1, ranks}.begin(count); }
  MOTE_HOST_DEVICE bool has(int32_t item, int32_t count) const {
    return ranks == 1 || (item >= begin(count) && item < end(count));
  }

  /// Deals the items round-robin, which balances costs that change steadily.
  MOTE_HOST_DEVICE int32_t item_at(int32_t turn) const { return turn * ranks + rank; }

  /// Assigns an item by its key, which is hashed in case the keys have a pattern.
  MOTE_HOST_DEVICE int32_t rank_of(int64_t key) const {
    return static_cast<int32_t>((static_cast<uint64_t>(key) * 0x9E3779B97F4A7C15 >> 32) * ranks >> 32);
  }
  MOTE_HOST_DEVICE bool owns_id(int64_t key) const { return rank_of(key) == rank; }
};

}  // namespace mote
