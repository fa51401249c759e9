#include "kernels/cuda/each_element.cuh"
#include "kernels/ops/step_registry.hpp"

namespace mote::gpu {

void apply_step(const Queue& queue, Gate gate, int32_t count, const StepOp& op) {
  std::visit([&](const auto& typed) { launch_each<128>(queue, gate, count, typed); }, op);
}

}  // namespace mote::gpu
