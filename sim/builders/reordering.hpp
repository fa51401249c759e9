// Puts particles in the order of their keys, which on several ranks also cuts them into slices.
#pragma once

#include "sim/builders/structure.hpp"
#include "sim/ranks/deal.hpp"

namespace mote {

/// Every rank must make the same calls.
class Reordering {
 public:
  /// Besides links, these keep particles in one slice.
  struct Ties {
    std::span<const int64_t> molecule;
    int64_t largest_molecule;  ///< One with more particles may be cut.
  };

  /// The keys are distinct and not negative. Moves the links to their members. Throws InputError.
  Reordering(Ranks* ranks, std::vector<int64_t> keys, Topology& topology, const Ties& ties = {});

  /// An array that no rank has stays empty.
  template <class T>
  void operator()(std::vector<T>& values) const {
    if (!slice_.any(!values.empty())) return;
    if (deal_) values = (*deal_)(std::move(values));
    if (order_.empty()) return;
    const std::vector<T> before = values;
    for (size_t i = 0; i < order_.size(); ++i) values[i] = before[order_[i]];
  }

  const Slice& slice() const { return slice_; }

 private:
  Slice slice_;
  std::optional<Deal> deal_;
  std::vector<int32_t> order_;  ///< Empty if they arrive in order.
};

/// For a part that has been read: by its `row`, or else by id.
void put_in_order(Structure& part, Ranks* ranks);
/// For a part with no links, which every rank has built whole.
void keep_own_slice(Structure& part, Ranks* ranks);
/// Gives every rank all of a small part.
void gather_whole(Structure& part);

/// By their first members, so that their order is the same however they are sliced.
void sort_links(Topology& topology);

}  // namespace mote
