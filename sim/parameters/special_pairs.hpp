#pragma once

#include <functional>

#include "kernels/neighbors/special_pairs.hpp"
#include "sim/config/forces_config.hpp"
#include "sim/model/system.hpp"
#include "sim/state/by_tag_table.hpp"

namespace mote {

/// Lists the tags that each particle is bonded to.
std::vector<std::vector<int32_t>> bonded_neighbors(const System& system);

struct PairFactors {
  double lj = 1, coulomb = 1;

  bool operator<(const PairFactors& other) const {
    return std::pair(lj, coulomb) < std::pair(other.lj, other.coulomb);
  }
};

struct SpecialPair {
  int32_t tag, other;
  PairFactors factors;
};

/// The pairs that a topology lists with factors of their own. Throws KeyError if one has none.
struct ListedPairs {
  using Entry = std::pair<std::pair<int32_t, int32_t>, PairFactors>;
  explicit ListedPairs(const Topology& topology);
  bool contains(int32_t tag, int32_t other) const {
    return std::ranges::binary_search(entries, std::pair(tag, other), {}, &Entry::first);
  }

  std::vector<Entry> entries;  ///< Each pair in both orders, sorted.
};

/// Calls visit(tag, other, factors) in the order of the tags, for the pairs that the topology lists and those
/// up to `deepest` bonds apart. A listed pair has its own factors, and otherwise the shortest path counts.
/// Throws KeyError if a listed pair has none.
void for_each_special_pair(const System& system, const SpecialConfig& special, int deepest,
                           const std::function<void(int32_t, int32_t, PairFactors)>& visit);

/// The pairs whose factor on the pair terms is not 1.
struct SpecialPairs {
  SpecialPairs() = default;
  SpecialPairs(const System& system, const SpecialConfig& special);

  ByTagTable<SpecialPartner>::Entries partners;
  std::vector<double> factors;  ///< Of each scaled list.
  int32_t longest_scaled_list = 0;
};

}  // namespace mote
