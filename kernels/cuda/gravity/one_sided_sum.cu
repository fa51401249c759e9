// Warps take turns at the tasks, each a group of targets against one slice of the sources. The fewer the
// targets, the smaller the group, and the more of the lanes share out its sources instead.
#include "kernels/cuda/runtime/launch.cuh"
#include "kernels/gravity/one_sided_sum.hpp"

namespace mote::gpu {
namespace {

constexpr int query_warps = 4;
constexpr int query_blocks_per_multiprocessor = 3;
/// With one target, loading the sources would take as long as the arithmetic.
constexpr int query_targets_per_lane = 2;

template <bool WithJerk, bool IsSpline>
__global__ void __launch_bounds__(query_warps* warp_size, query_blocks_per_multiprocessor)
    sum_one_sided(AbortFlag abort_flag, const __grid_constant__ OneSidedSum query) {
  if (abort_flag.is_set()) return;
  const int32_t count = *query.target_count;
  const int32_t slices = query.slices();
  const int32_t warps = gridDim.x * query_warps;
  int group_size = warp_size;
  while (group_size > 1 && int64_t{divide_up(count, query_targets_per_lane * group_size)} * slices < warps)
    group_size /= 2;
  const int32_t groups = divide_up(count, query_targets_per_lane * group_size);
  const int32_t length = divide_up(query.sources, slices);
  const int lane = threadIdx.x % warp_size;
  const int stride = warp_size / group_size;
  const MovingBody* __restrict__ const bodies = query.bodies.data();
  for (int32_t task = blockIdx.x * query_warps + threadIdx.x / warp_size; task < groups * slices;
       task += warps) {
    const int32_t slice = task / groups;
    const int32_t first_place = (task % groups * group_size + lane % group_size) * query_targets_per_lane;
    int32_t targets[query_targets_per_lane];
    MovingBody own[query_targets_per_lane];
    NeighborSearch searches[query_targets_per_lane];
    GravityAtBody sums[query_targets_per_lane];
#pragma unroll
    for (int k = 0; k < query_targets_per_lane; ++k) {
      targets[k] = query.targets[min(first_place + k, count - 1)];
      own[k] = bodies[targets[k]];
      if (WithJerk && first_place + k < count) searches[k] = query.searches[targets[k]];
    }
    const int32_t end = min(query.sources, (slice + 1) * length);
#pragma unroll 4
    for (int32_t j = slice * length + lane / group_size; j < end; j += stride) {
      const MovingBody other = bodies[j];
#pragma unroll
      for (int k = 0; k < query_targets_per_lane; ++k) {
        if constexpr (!WithJerk) {
          add_pull<false, IsSpline>(own[k], other, j != targets[k], sums[k]);
        } else if (add_pull_and_search<IsSpline>(own[k], other, searches[k].radius2,
                                                 searches[k].twice_horizon, sums[k])) {
          query.add_neighbor(targets[k], j);
        }
      }
    }
#pragma unroll
    for (int k = 0; k < query_targets_per_lane; ++k) {
      for (int distance = group_size; distance < warp_size; distance *= 2) {
        const auto fetch = [&](double value) { return __shfl_xor_sync(whole_warp, value, distance); };
        const auto fetch_vector = [&](Vec3d value) {
          return Vec3d{fetch(value.x), fetch(value.y), fetch(value.z)};
        };
        sums[k] += {fetch_vector(sums[k].acceleration), fetch_vector(sums[k].jerk), fetch(sums[k].potential)};
      }
      if (lane < group_size && first_place + k < count)
        query.partial_sums[static_cast<size_t>(slice) * count + first_place + k] = sums[k];
    }
  }
}

}  // namespace

void one_sided_sum(const Queue& queue, AbortFlag abort_flag, const OneSidedSum& query) {
  const auto kernel = query.searches != nullptr
                          ? (query.is_spline ? sum_one_sided<true, true> : sum_one_sided<true, false>)
                          : (query.is_spline ? sum_one_sided<false, true> : sum_one_sided<false, false>);
  const int64_t useful = divide_up<int64_t>(query.bodies.size() * (1 + query.sources / 256), query_warps);
  const int64_t blocks = std::min<int64_t>(useful, queue.multiprocessors * query_blocks_per_multiprocessor);
  launch(queue, "summing gravity", kernel, {static_cast<unsigned>(blocks), query_warps * warp_size},
         abort_flag, query);
}

}  // namespace mote::gpu
