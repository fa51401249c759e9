// While a warp walks a tree, opened cells wait as ranges of children, on a stack for each level. The lowest
// level is always served first, so no stack ever holds more than one round's 32 ranges.
#pragma once

#include "kernels/cuda/runtime/launch.cuh"
#include "kernels/fmm/tree.hpp"

namespace mote::gpu {

__device__ __forceinline__ int lane_index() { return threadIdx.x % warp_size; }
__device__ __forceinline__ int lanes_before(unsigned mask) {
  return __popc(mask & ((1U << lane_index()) - 1));
}

/// Lane l knows how many ranges the stack of level l holds.
class RangeStacks {
 public:
  struct Memory {
    int2 ranges[fmm::max_levels][warp_size];
  };

  __device__ explicit RangeStacks(Memory& memory) : memory_(memory) {}

  __device__ bool is_empty() const { return !__any_sync(whole_warp, held_ > 0); }

  /// Returns the level from which pop() takes.
  __device__ int lowest() const { return __ffs(__ballot_sync(whole_warp, held_ > 0)) - 1; }

  /// The lanes that open a cell give the level and the range of its children.
  __device__ void push(bool opens, int own_level, int2 children) {
    for (unsigned left = __ballot_sync(whole_warp, opens); left != 0;) {
      const int level = __shfl_sync(whole_warp, own_level, __ffs(left) - 1);
      const bool mine = opens && own_level == level;
      const unsigned together = __ballot_sync(whole_warp, mine);
      if (mine) memory_.ranges[level][lanes_before(together)] = children;
      if (lane_index() == level) held_ = __popc(together);
      left &= ~together;
    }
    __syncwarp();
  }

  /// Returns this lane's cell, or -1.
  __device__ int32_t pop() {
    const int lane = lane_index();
    const int level = lowest();
    const int held = __shfl_sync(whole_warp, held_, level);
    // Ranges are taken from the top down, so that what is left stays where it is.
    const int2 range = lane < held ? memory_.ranges[level][held - 1 - lane] : int2{0, 0};
    int through = range.y - range.x;
    for (int distance = 1; distance < warp_size; distance *= 2) {
      const int earlier = __shfl_up_sync(whole_warp, through, distance);
      through += lane >= distance ? earlier : 0;
    }
    int owner = 0;
    for (int step = warp_size / 2; step > 0; step /= 2) {
      owner += __shfl_sync(whole_warp, through, owner + step - 1) <= lane ? step : 0;
    }
    const int32_t cell = __shfl_sync(whole_warp, range.y - through, owner) + lane;
    const int total = __shfl_sync(whole_warp, through, warp_size - 1);
    const int emptied = __popc(__ballot_sync(whole_warp, lane < held && through <= warp_size));
    if (lane == emptied && lane < held)
      memory_.ranges[level][held - 1 - lane].x = range.y - (through - warp_size);
    if (lane == level) held_ -= emptied;
    __syncwarp();
    return lane < total ? cell : -1;
  }

 private:
  Memory& memory_;
  int held_ = 0;
};

}  // namespace mote::gpu
