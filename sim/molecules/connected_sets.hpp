#pragma once

#include <algorithm>
#include "sim/base/vectors.hpp"

namespace mote {

/// A union-find structure, in which each set goes by its lowest member.
class ConnectedSets {
 public:
  explicit ConnectedSets(size_t count) : lower_(indices_below(count)) {}

  int32_t lowest(int32_t member) {
    while (lower_[member] != member) member = lower_[member] = lower_[lower_[member]];
    return member;
  }
  void join(int32_t one, int32_t other) {
    const auto [low, high] = std::minmax({lowest(one), lowest(other)});
    lower_[high] = low;
  }

 private:
  std::vector<int32_t> lower_;
};

}  // namespace mote
