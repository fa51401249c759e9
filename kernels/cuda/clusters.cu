#include "kernels/cuda/each_element.cuh"
#include "kernels/ops/clusters.hpp"

namespace mote::gpu {

void apply_to_clusters(const Queue& queue, Gate gate, int32_t count, const ClusterOp& op) {
  std::visit([&](const auto& typed) { launch_each<64>(queue, gate, count, typed); }, op);
}

}  // namespace mote::gpu
