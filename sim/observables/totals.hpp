#pragma once

#include "kernels/observe/registry.hpp"
#include "sim/replica.hpp"

namespace mote {

/// Combines op(i) over this rank's `count` elements, and over those of any other slices.
template <class Op>
Totals observed_totals(Replica replica, int32_t count, const Op& op) {
  using Rule = typename Op::Rule;
  const Totals own = count > 0 ? replica.device().observe_totals(count, op) : empty_totals<Rule>();
  return replica.slice().folded(std::vector{own}, combined<Rule>).front();
}

}  // namespace mote
