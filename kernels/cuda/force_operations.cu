#include "kernels/cuda/each_element.cuh"
#include "kernels/ops/force_registry.hpp"

namespace mote::gpu {

void apply_force(const Queue& queue, Gate gate, int32_t count, const ForceOp& op) {
  std::visit([&](const auto& typed) { launch_each<128>(queue, gate, count, typed); }, op);
}

}  // namespace mote::gpu
