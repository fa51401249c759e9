// A warp sums the near field of one leaf. Leaves are seldom full, so lanes do not stand for bodies: each
// holds four targets, and the lanes with the same four share out the sources, which are staged with no gaps.
//
// A wide leaf in the outskirts may have most of the system in its list, and one warp would then outlast all
// the rest. Such a leaf gets a block of warps.
#pragma once

#include "kernels/cuda/gravity/fmm_walk.cuh"
#include "kernels/cuda/runtime/dependent_launch.cuh"

namespace mote::gpu {

constexpr int near_warps = 2;
constexpr int targets_per_lane = 4;

template <class Real, int LeavesStaged>
struct NearMemory {
  struct alignas(16) Leaf {
    Vec3<Real> offset;
    Real softening;
    int32_t first_body, count;
  };
  fmm::Point<Real> points[LeavesStaged * fmm::leaf_bodies];
  Real softenings[LeavesStaged * fmm::leaf_bodies];
  Leaf leaves[warp_size];
  int32_t targets[warp_size];
};

template <class Real, bool IsSpline, bool WithPotential>
struct LaneTargets {
  Vec3<Real> at[targets_per_lane];
  fmm::Point<Real> sums[targets_per_lane];

  /// With `IsOwnLeaf`, `own` says which of the sources each target is.
  template <bool IsOwnLeaf, class Memory>
  __device__ __forceinline__ void meet(const Memory& memory, int first, int end, int stride, const int* own) {
#pragma unroll(IsOwnLeaf || IsSpline ? 1 : 2)
    for (int j = first; j < end; j += stride) {
      const fmm::Point<Real> source = memory.points[j];
      const Real softening = memory.softenings[j];
#pragma unroll
      for (int k = 0; k < targets_per_lane; ++k) {
        const Vec3<Real> apart = source.at - at[k];
        const PointField<Real> field = fmm::near_field<IsSpline>(apart, softening);
        if (IsOwnLeaf && j == own[k]) continue;
        sums[k].at = scale_add(source.mass * field.pull, apart, sums[k].at);
        if constexpr (WithPotential) sums[k].mass = std::fma(source.mass, field.depth, sums[k].mass);
      }
    }
  }
};

/// Takes every `parts`-th chunk of the leaf's list. Each lane whose body is wanted returns that body's sum.
template <bool IsSpline, bool WithPotential, class Real, int LeavesStaged>
__device__ __forceinline__ fmm::Point<Real> sum_leaf(const fmm::Tree<Real>& tree, int32_t leaf, int part,
                                                     int parts, NearMemory<Real, LeavesStaged>& memory) {
  const int lane = lane_index();
  const fmm::Cell& cell = tree.cells[leaf];
  const auto kernel_length = [](float softening) {
    return IsSpline ? Real(softening) : square(Real(softening));
  };

  const int bodies = cell.end_body - cell.first_body;
  const bool is_target = lane < bodies && tree.wants(cell.first_body + lane);
  const unsigned wanted = __ballot_sync(whole_warp, is_target);
  if (lane < bodies) memory.points[lane] = tree.points[cell.first_body + lane];
  memory.softenings[lane] = kernel_length(cell.softening);
  if (is_target) memory.targets[lanes_before(wanted)] = lane;
  __syncwarp();
  const int groups = divide_up(__popc(wanted), targets_per_lane);
  const int shares = warp_size / groups;
  const int share = lane / groups < shares ? lane / groups : LeavesStaged * fmm::leaf_bodies;
  LaneTargets<Real, IsSpline, WithPotential> targets;
  int own[targets_per_lane];
#pragma unroll
  for (int k = 0; k < targets_per_lane; ++k) {
    own[k] = memory.targets[min(lane % groups * targets_per_lane + k, __popc(wanted) - 1)];
    targets.at[k] = memory.points[own[k]].at;
  }
  if (cell.mass > 0 && part == 0) targets.template meet<true>(memory, share, bodies, shares, own);

  WarpListReader reader(tree.pool, tree.interaction_lists[leaf].near);
  for (int chunk = 0; !reader.is_done(); ++chunk) {
    const int32_t entry = reader.next();
    if (chunk % parts != part) continue;
    const bool is_source = entry >= 0 && entry != leaf;
    const fmm::Cell& source = tree.cells[is_source ? entry : leaf];
    const int listed = __popc(__ballot_sync(whole_warp, entry >= 0));
    __syncwarp();
    memory.leaves[lane] = {(source.center - cell.center).as<Real>(),
                           kernel_length(tree.softening_between(cell, source)), source.first_body,
                           is_source ? source.end_body - source.first_body : 0};
    for (int first = 0; first < listed; first += LeavesStaged) {
      __syncwarp();
      int staged = 0;
#pragma unroll
      for (int k = 0; k < LeavesStaged; ++k) {
        const auto from = memory.leaves[first + k];
        if (lane < from.count) {
          const fmm::Point<Real> point = tree.points[from.first_body + lane];
          memory.points[staged + lane] = {point.at + from.offset, point.mass};
          memory.softenings[staged + lane] = from.softening;
        }
        staged += from.count;
      }
      __syncwarp();
      targets.template meet<false>(memory, share, staged, shares, nullptr);
    }
  }

  __syncwarp();
#pragma unroll
  for (int k = 0; k < targets_per_lane; ++k) memory.points[lane * targets_per_lane + k] = targets.sums[k];
  __syncwarp();
  fmm::Point<Real> total;
  for (int own_share = 0; own_share < shares && is_target; ++own_share) {
    const fmm::Point<Real> sum = memory.points[own_share * groups * targets_per_lane + lanes_before(wanted)];
    total = {total.at + sum.at, total.mass + sum.mass};
  }
  return total;
}

template <class Real>
__device__ __forceinline__ void store_sum(const fmm::Tree<Real>& tree, int32_t leaf, fmm::Point<Real> sum,
                                          std::span<fmm::Point<Real>> sums) {
  const int32_t slot = tree.cells[leaf].first_body + lane_index();
  if (slot < tree.cells[leaf].end_body && tree.wants(slot)) sums[slot] = sum;
}

/// One warp gets through a list of this length in about the time that the card takes for all of the usual
/// ones.
inline int32_t longest_usual_list(int32_t leaves) { return std::max(256, leaves / 25); }

template <class Real, bool IsSpline, bool WithPotential>
__global__ void __launch_bounds__(near_warps* warp_size, sizeof(Real) == sizeof(float) ? 14 : 6)
    sum_near(int32_t count, int32_t longest, const __grid_constant__ fmm::Tree<Real> tree) {
  using Memory = NearMemory<Real, 8>;
  __shared__ __align__(16) std::byte storage[near_warps * sizeof(Memory)];
  const int warp = __shfl_sync(whole_warp, threadIdx.x / warp_size, 0);
  const int32_t leaf = blockIdx.x * near_warps + warp;
  // This kernel runs beside sum_long_lists(). A spare warp waits for that, so that the next waits for both.
  if (leaf == count) wait_until_due<false>();
  if (leaf >= count || tree.cells[leaf].active == 0 || tree.pool.overflowed() ||
      tree.interaction_lists[leaf].near.count > longest)
    return;
  store_sum(tree, leaf,
            sum_leaf<IsSpline, WithPotential>(tree, leaf, 0, 1, reinterpret_cast<Memory*>(storage)[warp]),
            tree.near_sums);
}

/// This many warps fit the shared memory of every card.
template <class Real>
constexpr int long_list_warps = sizeof(Real) == sizeof(float) ? 12 : 6;

/// Each block looks among its own leaves for those that sum_near() leaves out, and those with long far lists.
template <class Real, bool IsSpline, bool WithPotential>
__global__ void __launch_bounds__(long_list_warps<Real>* warp_size)
    sum_long_lists(int32_t count, int32_t longest, const __grid_constant__ fmm::Tree<Real> tree) {
  using Memory = NearMemory<Real, 4>;
  constexpr int warps = long_list_warps<Real>;
  __shared__ __align__(16) std::byte storage[warps * sizeof(Memory)];
  Memory* const memories = reinterpret_cast<Memory*>(storage);
  const int warp = __shfl_sync(whole_warp, threadIdx.x / warp_size, 0);
  const int lane = lane_index();
  wait_until_due();
  if (tree.pool.overflowed()) return;
  const auto store_sum_of_warps = [&](int32_t leaf, fmm::Point<Real> total,
                                      std::span<fmm::Point<Real>> sums) {
    __syncwarp();
    memories[warp].points[lane] = total;
    __syncthreads();
    if (warp == 0) {
      for (int other = 1; other < warps; ++other) {
        const fmm::Point<Real> sum = memories[other].points[lane];
        total = {total.at + sum.at, total.mass + sum.mass};
      }
      store_sum(tree, leaf, total, sums);
    }
    __syncthreads();
  };
  for (int32_t first = blockIdx.x; first < count; first += warp_size * gridDim.x) {
    const int32_t own = first + lane * gridDim.x;
    const fmm::InteractionLists lists =
        own < count && tree.cells[own].active != 0 ? tree.interaction_lists[own] : fmm::InteractionLists{};
    for (unsigned left = __ballot_sync(whole_warp, lists.near.count > longest); left != 0; left &= left - 1) {
      const int32_t leaf = first + (__ffs(left) - 1) * gridDim.x;
      store_sum_of_warps(leaf, sum_leaf<IsSpline, WithPotential>(tree, leaf, warp, warps, memories[warp]),
                         tree.near_sums);
    }
    for (unsigned left = __ballot_sync(whole_warp, lists.has_long_far_list()); left != 0; left &= left - 1) {
      const int32_t leaf = first + (__ffs(left) - 1) * gridDim.x;
      const int32_t slot = min(tree.cells[leaf].first_body + lane, tree.cells[leaf].end_body - 1);
      store_sum_of_warps(leaf, tree.far_for_body(leaf, slot, warp, warps), tree.far_sums);
    }
  }
}

}  // namespace mote::gpu
