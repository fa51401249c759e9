#include "kernels/ops/clusters.hpp"

#include "kernels/cpu/hot_loops.hpp"
#include "kernels/cpu/parallel.hpp"

namespace mote::cpu {

void apply_to_clusters(int threads, int32_t count, const ClusterOp& op) {
  constexpr int32_t per_task = 128;
  std::visit([&](const auto& typed) { for_each_index(threads, count, per_task, typed); }, op);
}

}  // namespace mote::cpu
