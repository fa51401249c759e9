#include "kernels/cuda/each_element.cuh"
#include "kernels/cuda/reduce.cuh"
#include "kernels/observe/registry.hpp"

namespace mote::gpu {

void observe(const Queue& queue, int32_t count, const ObserveOp& op) {
  std::visit([&](const auto& typed) { launch_each<128>(queue, Gate{}, count, typed); }, op);
}

void observe_totals(const Queue& queue, int32_t count, const ObserveReduction& op, std::span<Totals> result) {
  std::visit([&](const auto& typed) { reduce_segments(queue, Gate{}, count, typed, result); }, op);
}

}  // namespace mote::gpu
