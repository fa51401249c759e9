#include "kernels/cpu/hot_loops.hpp"
#include "kernels/cpu/reduce.hpp"
#include "kernels/observe/registry.hpp"

namespace mote::cpu {

void observe(int threads, int32_t count, const ObserveOp& op) {
  // Few, since one element may be a whole neighbour search.
  constexpr int32_t per_task = 256;
  std::visit([&](const auto& typed) { for_each_index(threads, count, per_task, typed); }, op);
}

Totals observe_totals(int threads, int32_t count, const ObserveReduction& op) {
  return std::visit([&](const auto& typed) { return reduce_segment(threads, typed, 0, count); }, op);
}

}  // namespace mote::cpu
