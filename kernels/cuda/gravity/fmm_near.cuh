// A warp sums the near field of one leaf. Leaves are seldom full, so lanes do not stand for bodies: each
// holds four targets, and the lanes with the same four share out the sources, which are staged with no gaps.
#pragma once

#include "kernels/cuda/gravity/fmm_walk.cuh"

namespace mote::gpu {

constexpr int near_warps = 2;
constexpr int targets_per_lane = 4;
constexpr int leaves_staged = 8;

template <class Real>
struct NearMemory {
  struct alignas(16) Leaf {
    Vec3<Real> offset;
    Real softening;
    int32_t first_body, count;
  };
  fmm::Point<Real> points[leaves_staged * fmm::leaf_bodies];
  Real softenings[leaves_staged * fmm::leaf_bodies];
  Leaf leaves[warp_size];
  int32_t targets[warp_size];
};

template <class Real, bool IsSpline, bool WithPotential>
struct LaneTargets {
  Vec3<Real> at[targets_per_lane];
  fmm::Point<Real> sums[targets_per_lane];

  /// With `IsOwnLeaf`, `own` says which of the sources each target is.
  template <bool IsOwnLeaf>
  __device__ __forceinline__ void meet(const NearMemory<Real>& memory, int first, int end, int stride,
                                       const int* own) {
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

template <class Real, bool IsSpline, bool WithPotential>
__global__ void __launch_bounds__(near_warps* warp_size, sizeof(Real) == sizeof(float) ? 14 : 6)
    sum_near(int32_t count, const __grid_constant__ fmm::Tree<Real> tree) {
  __shared__ __align__(16) std::byte storage[near_warps * sizeof(NearMemory<Real>)];
  const int warp = __shfl_sync(whole_warp, threadIdx.x / warp_size, 0);
  const int lane = lane_index();
  const int32_t leaf = blockIdx.x * near_warps + warp;
  if (leaf >= count || tree.cells[leaf].active == 0 || tree.pool.overflowed()) return;
  NearMemory<Real>& memory = reinterpret_cast<NearMemory<Real>*>(storage)[warp];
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
  const int share = lane / groups < shares ? lane / groups : leaves_staged * fmm::leaf_bodies;
  LaneTargets<Real, IsSpline, WithPotential> targets;
  int own[targets_per_lane];
#pragma unroll
  for (int k = 0; k < targets_per_lane; ++k) {
    own[k] = memory.targets[min(lane % groups * targets_per_lane + k, __popc(wanted) - 1)];
    targets.at[k] = memory.points[own[k]].at;
  }
  if (cell.mass > 0) targets.template meet<true>(memory, share, bodies, shares, own);

  for (WarpListReader reader(tree.pool, tree.interaction_lists[leaf].near); !reader.is_done();) {
    const int32_t entry = reader.next();
    const bool is_source = entry >= 0 && entry != leaf;
    const fmm::Cell& source = tree.cells[is_source ? entry : leaf];
    const int listed = __popc(__ballot_sync(whole_warp, entry >= 0));
    __syncwarp();
    memory.leaves[lane] = {(source.center - cell.center).as<Real>(),
                           kernel_length(tree.softening_between(cell, source)), source.first_body,
                           is_source ? source.end_body - source.first_body : 0};
    for (int first = 0; first < listed; first += leaves_staged) {
      __syncwarp();
      int staged = 0;
#pragma unroll
      for (int k = 0; k < leaves_staged; ++k) {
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
  if (!is_target) return;
  fmm::Point<Real> total;
  for (int part = 0; part < shares; ++part) {
    const fmm::Point<Real> sum = memory.points[part * groups * targets_per_lane + lanes_before(wanted)];
    total = {total.at + sum.at, total.mass + sum.mass};
  }
  tree.near_sums[cell.first_body + lane] = total;
}

}  // namespace mote::gpu
