#pragma once

#include "kernels/cuda/runtime/launch.cuh"
#include "kernels/particles/reductions.hpp"

namespace mote::gpu {

constexpr int reduce_threads = 256;
constexpr int32_t elements_per_partial = 8 * reduce_threads;

/// Each block combines one part of one segment, always in the same order. The kernel is static, since several
/// files make the same instance.
template <class Op>
static __global__ void __launch_bounds__(reduce_threads)
    reduce_shares(AbortFlag abort_flag, int32_t length, int32_t share, const __grid_constant__ Op op,
                  Totals* results) {
  using Rule = typename Op::Rule;
  __shared__ Totals of_warp[reduce_threads / warp_size];
  if (abort_flag.is_set()) return;
  const int32_t shares = divide_up(length, share);
  const int32_t segment_start = blockIdx.x / shares * length;
  const int32_t begin = blockIdx.x % shares * share;
  Totals totals = empty_totals<Rule>();
  const int32_t end = min(length, begin + share);
#pragma unroll 4
  for (int32_t i = begin + threadIdx.x; i < end; i += reduce_threads) {
    totals = combined<Rule>(totals, op(segment_start + i));
  }
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    for (double& total : totals) total = Rule::combine(total, __shfl_down_sync(whole_warp, total, distance));
  }
  if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = totals;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < reduce_threads / warp_size; ++warp)
    totals = combined<Rule>(totals, of_warp[warp]);
  results[blockIdx.x] = totals;
}

template <class Rule_>
struct ReadPartials {
  using Rule = Rule_;
  const Totals* partials;
  __device__ Totals operator()(int32_t i) const { return partials[i]; }
};

template <class Op>
static void reduce_segments(const Queue& queue, AbortFlag abort_flag, int32_t length, const Op& op,
                            std::span<Totals> results) {
  const auto segments = static_cast<unsigned>(results.size());
  const int32_t shares = divide_up(length, elements_per_partial);
  Totals* partials = results.data();
  if (shares > 1) {
    queue.scratch->reserve(sizeof(Totals) * segments * shares);
    partials = reinterpret_cast<Totals*>(queue.scratch->data());
  }
  launch(queue, "summing", reduce_shares<Op>, {segments * shares, reduce_threads}, abort_flag, length,
         elements_per_partial, op, partials);
  if (shares == 1) return;
  using Read = ReadPartials<typename Op::Rule>;
  launch(queue, "summing", reduce_shares<Read>, {segments, reduce_threads}, abort_flag, shares, shares,
         Read{partials}, results.data());
}

}  // namespace mote::gpu
