#pragma once

#include "sim/engine/replica.hpp"

namespace mote {

/// Combines op(i) over this rank's `count` elements, and over those of any other id ranges.
template <class Op>
Totals observed_totals(Replica replica, int32_t count, const Op& op) {
  using Rule = typename Op::Rule;
  const Totals own = count > 0 ? replica.device().reduce_to_host(count, op) : empty_totals<Rule>();
  return replica.id_range().allreduce(std::vector{own}, combined<Rule>).front();
}

}  // namespace mote
