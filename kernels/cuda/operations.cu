// The two kernels that run the operations of ops/registry.hpp.
#include "kernels/cuda/each_element.cuh"
#include "kernels/cuda/reduce.cuh"
#include "kernels/ops/registry.hpp"

namespace mote::gpu {
namespace {

constexpr int threads = 256;

}  // namespace

cudaError_t check_kernel_image() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, each_element<threads, ResetControl>);
}

int compiled_architecture() {
  cudaFuncAttributes attributes;
  check(cudaFuncGetAttributes(&attributes, each_element<threads, ResetControl>), "starting");
  return attributes.ptxVersion;
}

void for_each(const Queue& queue, Gate gate, int32_t count, const ElementOp& op) {
  std::visit([&](const auto& typed) { launch_each<threads>(queue, gate, count, typed); }, op);
}

void reduce(const Queue& queue, Gate gate, int32_t length, const ReduceOp& op, std::span<Totals> results) {
  std::visit([&](const auto& typed) { reduce_segments(queue, gate, length, typed, results); }, op);
}

}  // namespace mote::gpu
