#include "kernels/cpu/hot_loops.hpp"
#include "kernels/cpu/parallel.hpp"
#include "kernels/ops/force_registry.hpp"

namespace mote::cpu {

void apply_force(int threads, int32_t count, const ForceOp& op) {
  constexpr int32_t per_task = 256;
  std::visit([&](const auto& typed) { for_each_index(threads, count, per_task, typed); }, op);
}

}  // namespace mote::cpu
