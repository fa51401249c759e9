#pragma once

#include "kernels/core/launch.hpp"
#include "kernels/math/vec3.hpp"

namespace mote {

namespace work_per_element {
/// This is for an operation whose threads work in a LaneTeam.
constexpr LaunchSize in_lane_teams{128, 1};
}  // namespace work_per_element

/// Consecutive threads of a launch `in_lane_teams` that work on one item. On a GPU they are part of a warp,
/// or a whole block, and on a CPU a team is one thread. Every member must make the same calls.
template <int GpuSize>
struct LaneTeam {
  static constexpr int block = work_per_element::in_lane_teams.gpu_block, warp = 32;
  static_assert(GpuSize <= warp || GpuSize == block);
#ifdef __CUDA_ARCH__
  static constexpr int size = GpuSize;
#else
  static constexpr int size = 1;
#endif

  static int32_t threads_for(int32_t teams, bool is_gpu) { return teams * (is_gpu ? GpuSize : 1); }

  MOTE_HOST_DEVICE explicit LaneTeam(int32_t thread) : index(thread / size), member(thread % size) {}

  int32_t index, member;

  MOTE_HOST_DEVICE bool leads() const { return size == 1 || member == 0; }
  /// A member takes the items from this one on, at intervals of `size`.
  MOTE_HOST_DEVICE int32_t first() const { return size == 1 ? 0 : member; }

  /// The members then see each other's writes.
  MOTE_HOST_DEVICE void wait() const {
#ifdef __CUDA_ARCH__
    size == block ? __syncthreads() : __syncwarp(lanes());
#endif
  }

  /// Gives every member the same bits, and waits for them all.
  template <class T, class Combine>
  MOTE_HOST_DEVICE T combined(T own, [[maybe_unused]] const Combine& combine) const {
#ifdef __CUDA_ARCH__
    MOTE_UNROLL
    for (int distance = (size < warp ? size : warp) / 2; distance > 0; distance /= 2)
      own = combine(own, __shfl_xor_sync(lanes(), own, distance));
    if constexpr (size == block) {
      __shared__ T of_warp[block / warp];
      if (member % warp == 0) of_warp[member / warp] = own;
      __syncthreads();
      own = of_warp[0];
      for (int other = 1; other < block / warp; ++other) own = combine(own, of_warp[other]);
    }
    wait();
#endif
    return own;
  }

  template <class T>
  MOTE_HOST_DEVICE T sum(T own) const {
    return combined(own, [](T one, T other) { return one + other; });
  }
  MOTE_HOST_DEVICE Vec3d sum(Vec3d own) const { return {sum(own.x), sum(own.y), sum(own.z)}; }
  template <class T>
  MOTE_HOST_DEVICE T smallest(T own) const {
    return combined(own, [](T one, T other) { return other < one ? other : one; });
  }
  MOTE_HOST_DEVICE bool any(bool holds) const { return smallest(holds ? 0 : 1) == 0; }
  /// Returns the leader's value.
  template <class T>
  MOTE_HOST_DEVICE T of_leader(T own) const {
    return sum(leads() ? own : T{});
  }

  /// Returns whether this is the last of so many teams to call it, which then sees all that their leaders
  /// have written. `arrived` must begin at zero, and is left so.
  MOTE_HOST_DEVICE bool arrives_last(int32_t& arrived, int32_t teams) const {
    bool is_last = false;
    if (leads()) {
      order_memory();
      is_last = atomic_fetch_add(arrived, 1) + 1 == teams;
      order_memory();
      if (is_last) arrived = 0;
    }
    return any(is_last);
  }

  /// Returns memory that the members share, which is far quicker on a GPU than any other. A CPU uses `own`.
  template <class T>
  MOTE_HOST_DEVICE static T& shared([[maybe_unused]] T& own) {
#ifdef __CUDA_ARCH__
    __shared__ __align__(16) char of_team[block / size][sizeof(T)];
    return *reinterpret_cast<T*>(of_team[threadIdx.x / size]);
#else
    return own;
#endif
  }

 private:
  MOTE_HOST_DEVICE static void order_memory() {
#ifdef __CUDA_ARCH__
    __threadfence();
#else
    std::atomic_thread_fence(std::memory_order_acq_rel);
#endif
  }

#ifdef __CUDA_ARCH__
  __device__ static unsigned lanes() {
    return size >= warp ? ~0U : ~(~0U << size % warp) << (threadIdx.x % warp / size * size);
  }
#endif
};

using BlockTeam = LaneTeam<work_per_element::in_lane_teams.gpu_block>;

}  // namespace mote
