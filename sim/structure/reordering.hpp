// Puts particles in the order of their keys, which on several ranks also cuts them into id ranges.
#pragma once

#include "sim/comm/all_to_all.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

/// Every rank must make the same calls.
class Reordering {
 public:
  /// Besides bonded interactions, these keep particles in one id range.
  struct Ties {
    std::span<const int64_t> molecule;
    int64_t largest_molecule;  ///< One with more particles may be cut.
  };

  /// The keys are distinct and not negative. Bonded interactions move with their members. Throws InputError.
  Reordering(Communicator* ranks, std::vector<int64_t> keys, Topology& topology, const Ties& ties = {});

  /// An array that no rank has stays empty.
  template <class T>
  void operator()(std::vector<T>& values) const {
    if (!id_range_.allreduce_or(!values.empty())) return;
    if (all_to_all_) values = (*all_to_all_)(std::move(values));
    if (order_.empty()) return;
    const std::vector<T> before = values;
    for (size_t i = 0; i < order_.size(); ++i) values[i] = before[order_[i]];
  }

  const IdRange& id_range() const { return id_range_; }

 private:
  IdRange id_range_;
  std::optional<AllToAllPlan> all_to_all_;
  std::vector<int32_t> order_;  ///< Empty if they arrive in order.
};

/// Orders a part that has been read by its `row`, or else by id.
void put_in_order(Structure& part, Communicator* ranks);
/// Keeps this rank's rows of a part with no bonded interactions, which every rank has built whole.
void keep_own_id_range(Structure& part, Communicator* ranks);
/// Gives every rank all of a small part.
void gather_whole(Structure& part);

/// Sorts interactions by their first members, so that their order does not depend on the id ranges.
void sort_interactions(Topology& topology);

}  // namespace mote
