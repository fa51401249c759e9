#pragma once

#include "kernels/core/launch.hpp"

namespace mote {

/// Consecutive threads of one launch that work on one item. On a GPU they are a warp or a whole block of a
/// launch `in_teams`, and on a CPU a team is one thread. Every member must make the same calls.
struct Team {
  static constexpr int32_t warp = 32, block = work_per_element::in_teams.gpu_block;
  int32_t size = 1, member = 0;

  MOTE_HOST_DEVICE void wait() const {
#ifdef __CUDA_ARCH__
    size == block ? __syncthreads() : __syncwarp();
#endif
  }

  /// Gives every member the same bits, and waits for them all.
  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): only the GPU's version reads a member.
  MOTE_HOST_DEVICE double sum(double own) const {
#ifdef __CUDA_ARCH__
    __shared__ double of_warp[block / warp];
    for (int distance = warp / 2; distance > 0; distance /= 2) own += __shfl_xor_sync(~0U, own, distance);
    if (size == block) {
      if (member % warp == 0) of_warp[member / warp] = own;
      __syncthreads();
      own = 0;
      for (const double part : of_warp) own += part;
    }
    wait();
#endif
    return own;
  }
};

/// Sums a value over `Lanes` consecutive threads of a GPU's warp, which must all make the call. A CPU gives
/// each item one thread.
template <int Lanes, class Real>
MOTE_HOST_DEVICE Real sum_over_lanes(Real own) {
#ifdef __CUDA_ARCH__
  const unsigned members = ~0U >> (Team::warp - Lanes) << (threadIdx.x % Team::warp / Lanes * Lanes);
  MOTE_UNROLL
  for (int distance = Lanes / 2; distance > 0; distance /= 2) own += __shfl_xor_sync(members, own, distance);
#endif
  return own;
}

}  // namespace mote
