// Compiles the operations of a launches.inc for the CPU.
#pragma once

#include <numeric>
#include <vector>

#include "kernels/cpu/runtime/parallel.hpp"
#include "kernels/particles/reductions.hpp"

namespace mote::cpu {

/// This size is fixed, so that sums do not depend on the number of threads.
constexpr int32_t elements_per_partial = 2048;

template <class Op>
Totals reduce_segment(int threads, const Op& op, int32_t first, int32_t length) {
  using Rule = typename Op::Rule;
  std::vector<Totals> partials(divide_up(length, elements_per_partial));
  run_tasks(threads, static_cast<int32_t>(partials.size()), [&](int32_t task, int /*thread*/) {
    Totals partial = empty_totals<Rule>();
    for (int32_t i = task * elements_per_partial; i < std::min(length, (task + 1) * elements_per_partial);
         ++i) {
      partial = combined<Rule>(partial, op(first + i));
    }
    partials[task] = partial;
  });
  return std::accumulate(partials.begin(), partials.end(), empty_totals<Rule>(), combined<Rule>);
}

}  // namespace mote::cpu

#define MOTE_FOR_EACH(work, ...)                                          \
  template <>                                                             \
  void cpu::for_each(int threads, int32_t count, const __VA_ARGS__& op) { \
    for_each_index(threads, count, work_per_element::work.cpu_task, op);  \
  }

#define MOTE_REDUCE(...)                                                                  \
  template <>                                                                             \
  Totals cpu::reduce(int threads, int32_t first, int32_t length, const __VA_ARGS__& op) { \
    return reduce_segment(threads, op, first, length);                                    \
  }
