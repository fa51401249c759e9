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

template <bool IsSpline, bool WithPotential, class Real>
void launch_near(const Queue& queue, int32_t count, const fmm::Tree<Real>& tree) {
  const int32_t longest = longest_usual_list(count);

  const auto blocks = static_cast<unsigned>(std::min(count, 16 * queue.multiprocessors));
  launch(queue, "summing near gravity", sum_long_lists<Real, IsSpline, WithPotential>,
         {blocks, long_list_warps<Real> * warp_size}, count, longest, tree);
  launch(queue, "summing near gravity", sum_near<Real, IsSpline, WithPotential>,
         {.blocks = divide_up<unsigned>(count + 1, near_warps),
          .threads = near_warps * warp_size,
          .may_start_early = true},
         count, longest, tree);
}

template <class Real>
void run(const Queue& queue, AbortFlag /*abort_flag*/, int32_t count, const fmm::P2P<Real>& near) {
  const auto launcher =
      near.tree.is_spline
          ? (near.with_potential ? launch_near<true, true, Real> : launch_near<true, false, Real>)
          : (near.with_potential ? launch_near<false, true, Real> : launch_near<false, false, Real>);
  launcher(queue, count, near.tree);
}

}  // namespace

void run_fmm(const Queue& queue, AbortFlag abort_flag, int32_t count, const FmmOp& op) {
  std::visit([&](const auto& typed) { run(queue, abort_flag, count, typed); }, op);
}

}  // namespace mote::gpu
