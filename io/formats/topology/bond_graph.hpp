#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace mote {

class BondGraph {
 public:
  /// `ends` has two atoms for each bond. Throws InputError if an atom has more bonds than any model gives it.
  BondGraph(size_t atoms, std::span<const int32_t> ends);

  std::span<const int32_t> neighbors(int32_t atom) const {
    return std::span(neighbors_).subspan(start_[atom], start_[atom + 1] - start_[atom]);
  }
  bool joins(int32_t atom, int32_t other) const { return std::ranges::count(neighbors(atom), other) > 0; }
  /// Calls visit(atom, later atom, bonds on the shortest path) for each pair that is this close.
  void for_each_pair_within(int64_t bonds, const std::function<void(int32_t, int32_t, int64_t)>& visit) const;

 private:
  std::vector<size_t> start_;
  std::vector<int32_t> neighbors_;
};

}  // namespace mote
