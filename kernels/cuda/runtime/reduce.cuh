#pragma once

#include "kernels/cuda/runtime/dependent_launch.cuh"
#include "kernels/cuda/runtime/launch.cuh"
#include "kernels/particles/reductions.hpp"

namespace mote::gpu {

constexpr int reduce_threads = 512;
constexpr int32_t elements_per_partial = 4 * reduce_threads;
/// One block sums this many sooner than two launches would.
constexpr int32_t most_for_one_block = 12 * reduce_threads;

/// Each block combines one part of one segment, always in the same order. The kernel is static, since several
/// files make the same instance.
template <class Op>
static __global__ void __launch_bounds__(reduce_threads)
    reduce_shares(AbortFlag abort_flag, int32_t length, int32_t share, const __grid_constant__ Op op,
                  Totals* results) {
  using Rule = typename Op::Rule;
  __shared__ Totals of_warp[reduce_threads / warp_size];
  if (is_aborted_once_due(abort_flag)) return;
  const int32_t shares = divide_up(length, share);
  const int32_t segment_start = blockIdx.x / shares * length;
  const int32_t begin = blockIdx.x % shares * share;
  Totals totals = empty_totals<Rule>();
  const int32_t end = min(length, begin + share);
#pragma unroll 4
  for (int32_t i = begin + threadIdx.x; i < end; i += reduce_threads) {
    totals = combined<Rule>(totals, op(segment_start + i));
  }
  // Each of the first rounds halves both the lanes that share a total and the totals that a lane holds.
  constexpr int quantities = sizeof(Totals) / sizeof(double);
  const int lane = threadIdx.x % warp_size;
#pragma unroll
  for (int bit = 1; bit < quantities; bit *= 2) {
    const bool is_upper = (lane & bit) != 0;
#pragma unroll
    for (int pair = 0; pair < quantities / (2 * bit); ++pair) {
      const double kept = is_upper ? totals[2 * pair + 1] : totals[2 * pair];
      const double given = is_upper ? totals[2 * pair] : totals[2 * pair + 1];
      totals[pair] = Rule::combine(kept, __shfl_xor_sync(whole_warp, given, bit));
    }
  }
  double total = totals[0];
  for (int bit = quantities; bit < warp_size; bit *= 2)
    total = Rule::combine(total, __shfl_xor_sync(whole_warp, total, bit));
  if (lane < quantities) of_warp[threadIdx.x / warp_size][lane] = total;
  __syncthreads();
  if (threadIdx.x >= quantities) return;
  for (int warp = 1; warp < reduce_threads / warp_size; ++warp)
    total = Rule::combine(total, of_warp[warp][lane]);
  results[blockIdx.x][lane] = total;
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
  const int32_t share = length <= most_for_one_block ? most_for_one_block : elements_per_partial;
  const int32_t shares = divide_up(length, share);
  Totals* partials = results.data();
  if (shares > 1) {
    queue.scratch->reserve(sizeof(Totals) * segments * shares);
    partials = reinterpret_cast<Totals*>(queue.scratch->data());
  }
  launch(queue, "summing", reduce_shares<Op>, {segments * shares, reduce_threads, 0, true}, abort_flag,
         length, share, op, partials);
  if (shares == 1) return;
  using Read = ReadPartials<typename Op::Rule>;
  launch(queue, "summing", reduce_shares<Read>, {segments, reduce_threads, 0, true}, abort_flag, shares,
         shares, Read{partials}, results.data());
}

}  // namespace mote::gpu
