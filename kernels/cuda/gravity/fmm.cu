#include "kernels/cuda/gravity/fmm_near.cuh"
#include "kernels/cuda/runtime/each_element.cuh"
#include "kernels/fmm/passes.hpp"

namespace mote::gpu {
namespace {

template <class Op>
void run(const Queue& queue, AbortFlag abort_flag, int32_t count, const Op& op) {
  // Small blocks spread the few cells of the upper levels over the card.
  launch_each<64>(queue, abort_flag, count, op);
}

template <class Real>
void run(const Queue& queue, AbortFlag /*abort_flag*/, int32_t count, const fmm::M2L<Real>& walk) {
  launch(queue, "walking the tree", walk_level<Real>,
         {divide_up<unsigned>(count, walk_warps), walk_warps * warp_size}, count, walk);
}

template <class Real>
void run(const Queue& queue, AbortFlag /*abort_flag*/, int32_t count, const fmm::P2P<Real>& near) {
  const auto kernel =
      near.tree.is_spline
          ? (near.with_potential ? sum_near<Real, true, true> : sum_near<Real, true, false>)
          : (near.with_potential ? sum_near<Real, false, true> : sum_near<Real, false, false>);
  launch(queue, "summing near gravity", kernel,
         {divide_up<unsigned>(count, near_warps), near_warps * warp_size}, count, near.tree);
}

}  // namespace

void run_fmm(const Queue& queue, AbortFlag abort_flag, int32_t count, const FmmOp& op) {
  std::visit([&](const auto& typed) { run(queue, abort_flag, count, typed); }, op);
}

}  // namespace mote::gpu
