// Warps take turns at the tasks, each a group of targets against one slice of the sources. The fewer the
// targets, the smaller the group, and the more of the lanes share out its sources instead.
#include "kernels/cuda/launch.cuh"
#include "kernels/ops/gravity_query.hpp"

namespace mote::gpu {
namespace {

constexpr int query_warps = 4;
constexpr int query_blocks_per_multiprocessor = 5;

template <bool WithJerk, bool IsSpline>
__global__ void __launch_bounds__(query_warps* warp_size, query_blocks_per_multiprocessor)
    answer_query(Gate gate, const __grid_constant__ GravityQuery query) {
  if (gate.closed()) return;
  const int32_t count = *query.target_count;
  const int32_t slices = query.slices();
  const int32_t warps = gridDim.x * query_warps;
  int group_size = warp_size;
  while (group_size > 1 && int64_t{divide_up(count, group_size)} * slices < warps) group_size /= 2;
  const int32_t groups = divide_up(count, group_size);
  const int32_t length = divide_up(query.sources, slices);
  const int lane = threadIdx.x % warp_size;
  const int stride = warp_size / group_size;
  const MovingBody* __restrict__ const bodies = query.bodies.data();
  for (int32_t task = blockIdx.x * query_warps + threadIdx.x / warp_size; task < groups * slices;
       task += warps) {
    const int32_t slice = task / groups;
    const int32_t place = task % groups * group_size + lane % group_size;
    const int32_t i = query.targets[min(place, count - 1)];
    const MovingBody own = bodies[i];
    const int32_t end = min(query.sources, (slice + 1) * length);
    GravityAtBody sum;
#pragma unroll 4
    for (int32_t j = slice * length + lane / group_size; j < end; j += stride) {
      const MovingBody other = bodies[j];
      add_pull<WithJerk, IsSpline>(own, other, j != i, sum);
    }
    for (int distance = group_size; distance < warp_size; distance *= 2) {
      const auto fetch = [&](double value) { return __shfl_xor_sync(whole_warp, value, distance); };
      const auto fetch_vector = [&](Vec3d value) {
        return Vec3d{fetch(value.x), fetch(value.y), fetch(value.z)};
      };
      sum += {fetch_vector(sum.acceleration), fetch_vector(sum.jerk), fetch(sum.potential)};
    }
    if (lane < group_size && place < count)
      query.partial_sums[static_cast<size_t>(slice) * count + place] = sum;
  }
}

}  // namespace

void answer_gravity_query(const Queue& queue, Gate gate, const GravityQuery& query) {
  const auto kernel = query.with_jerk
                          ? (query.is_spline ? answer_query<true, true> : answer_query<true, false>)
                          : (query.is_spline ? answer_query<false, true> : answer_query<false, false>);
  const int64_t useful = divide_up<int64_t>(query.bodies.size() * (1 + query.sources / 256), query_warps);
  const int64_t blocks = std::min<int64_t>(useful, queue.multiprocessors * query_blocks_per_multiprocessor);
  launch(queue, "summing gravity", kernel, {static_cast<unsigned>(blocks), query_warps * warp_size}, gate,
         query);
}

}  // namespace mote::gpu
