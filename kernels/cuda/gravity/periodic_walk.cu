// A warp walks the tree for one group. Its lanes judge 32 sources at a time, and stage those that they take.
// Groups are seldom full or wholly active, so lanes do not stand for bodies: each holds four targets, and the
// lanes with the same four share out the staged sources.
#include "kernels/cuda/gravity/range_stacks.cuh"
#include "kernels/periodic/tree.hpp"

namespace mote::gpu {
namespace {

using periodic::FieldSum;
using periodic::Verdict;

constexpr int group_warps = 2;
constexpr int lane_targets = 4;
constexpr int most_staged = lane_targets * warp_size;

template <class Real>
struct WalkMemory {
  fmm::Point<Real> points[most_staged];
  Real softenings2[most_staged];
  RangeStacks::Memory stacks;
  int32_t targets[warp_size];
};

template <class Real, bool IsSpline, bool Brief, bool WithEnergy>
struct GroupTargets {
  Vec3<Real> at[lane_targets];
  Real softening2[lane_targets];
  FieldSum<Real> sums[lane_targets];

  __device__ __forceinline__ void meet(const periodic::Tree<Real>& tree, fmm::Point<Real> source,
                                       Real source_softening2) {
    Vec3<Real> apart[lane_targets];
    Real r2[lane_targets];
    PointField<Real> fields[lane_targets];
#pragma unroll
    for (int k = 0; k < lane_targets; ++k) {
      apart[k] = source.at - at[k];
      r2[k] = norm2(apart[k]);
      fields[k] = newton_field(IsSpline ? r2[k] : r2[k] + std::fmax(softening2[k], source_softening2));
    }
    if (IsSpline &&
        std::fmin(std::fmin(r2[0], r2[1]), std::fmin(r2[2], r2[3])) < Real(tree.largest_softening2)) {
#pragma unroll
      for (int k = 0; k < lane_targets; ++k) {
        const Real reach2 = std::fmax(softening2[k], source_softening2);
        if (r2[k] < reach2) fields[k] = spline_field(r2[k], reciprocal_sqrt(reach2));
      }
    }
#pragma unroll
    for (int k = 0; k < lane_targets; ++k)
      tree.template add<Brief, WithEnergy>(sums[k], source.mass, apart[k], r2[k], fields[k]);
  }
};

/// Walks on until the stage is nearly full, and returns how many sources it holds.
template <class Real>
__device__ __forceinline__ int stage_sources(const periodic::Tree<Real>& tree, const periodic::Group& group,
                                             RangeStacks& stacks, WalkMemory<Real>& memory) {
  int staged = 0;
  for (int level = stacks.lowest(); level >= 0 && staged <= most_staged - warp_size;
       level = stacks.lowest()) {
    const int32_t index = stacks.pop();
    const periodic::Cell<Real> cell = tree.source(level, max(index, 0));
    const Vec3<Real> at = tree.from(group.origin, cell.center);
    const Verdict verdict =
        index < 0 ? Verdict::skip : tree.judge(group, level, cell, group.gap2(at.template as<float>()));
    stacks.push(verdict == Verdict::open, level - 1, {cell.center.particle, cell.end_child});
    const unsigned taken = __ballot_sync(whole_warp, verdict == Verdict::take);
    if (verdict == Verdict::take) {
      memory.points[staged + lanes_before(taken)] = {at, cell.center.charge};
      memory.softenings2[staged + lanes_before(taken)] = cell.softening2;
    }
    staged += __popc(taken);
  }
  return staged;
}

template <class Real, bool IsSpline, bool Brief, bool WithEnergy>
__global__ void __launch_bounds__(group_warps* warp_size, sizeof(Real) == sizeof(float) ? 10 : 4)
    walk_groups(int32_t count, const __grid_constant__ periodic::WalkGroups<Real> walk) {
  __shared__ __align__(16) std::byte storage[group_warps * sizeof(WalkMemory<Real>)];
  const periodic::Tree<Real>& tree = walk.tree;
  const int warp = __shfl_sync(whole_warp, threadIdx.x / warp_size, 0);
  const int lane = lane_index();
  const int32_t index = blockIdx.x * group_warps + warp;
  if (index >= count || tree.groups[index].wanted == 0) return;
  const periodic::Group group = tree.groups[index];
  WalkMemory<Real>& memory = reinterpret_cast<WalkMemory<Real>*>(storage)[warp];

  const bool is_target = (group.wanted >> lane & 1) != 0;
  if (is_target) memory.targets[lanes_before(group.wanted)] = group.first_body + lane;
  __syncwarp();
  const int sets = divide_up(__popc(group.wanted), lane_targets);
  const int shares = warp_size / sets;
  const int share = lane / sets < shares ? lane / sets : most_staged;
  GroupTargets<Real, IsSpline, Brief, WithEnergy> targets;
#pragma unroll
  for (int k = 0; k < lane_targets; ++k) {
    const int32_t slot = memory.targets[min(lane % sets * lane_targets + k, __popc(group.wanted) - 1)];
    targets.at[k] = tree.from(group.origin, tree.bodies[slot]);
    targets.softening2[k] = tree.softening2_of(slot);
  }

  RangeStacks stacks(memory.stacks);
  stacks.push(lane == 0, walk.levels, {walk.first_on_top, static_cast<int>(tree.cells.size())});
  while (!stacks.is_empty()) {
    const int staged = stage_sources(tree, group, stacks, memory);
    __syncwarp();
#pragma unroll 1
    for (int j = share; j < staged; j += shares) targets.meet(tree, memory.points[j], memory.softenings2[j]);
    __syncwarp();
  }

#pragma unroll
  for (int k = 0; k < lane_targets; ++k) {
    memory.points[lane * lane_targets + k] = {targets.sums[k].pull, targets.sums[k].depth};
    if constexpr (WithEnergy) memory.softenings2[lane * lane_targets + k] = targets.sums[k].softening_slope;
  }
  __syncwarp();
  if (!is_target) return;
  FieldSum<Real> total;
  for (int part = 0; part < shares; ++part) {
    const int place = part * sets * lane_targets + lanes_before(group.wanted);
    total = {total.pull + memory.points[place].at, total.depth + memory.points[place].mass,
             total.softening_slope + memory.softenings2[place]};
  }
  tree.template finish<WithEnergy>(group.first_body + lane, total);
}

/// Leading zeros change no bit of a polynomial, so every version gives the same forces.
template <bool IsSpline, class Real>
auto kernel_for(const periodic::WalkGroups<Real>& walk) {
  if (walk.with_energy) return walk_groups<Real, IsSpline, false, true>;
  if constexpr (std::is_same_v<Real, float>) {
    if (walk.tree.screening.is_brief()) return walk_groups<Real, IsSpline, true, false>;
  }
  return walk_groups<Real, IsSpline, false, false>;
}

}  // namespace
}  // namespace mote::gpu

#define MOTE_FOR_EACH(work, ...)                                                                           \
  template <>                                                                                              \
  void gpu::for_each(const Queue& queue, AbortFlag /*abort_flag*/, int32_t count, const __VA_ARGS__& op) { \
    launch(queue, "walking the tree", op.tree.is_spline ? kernel_for<true>(op) : kernel_for<false>(op),    \
           {divide_up<unsigned>(count, group_warps), group_warps * warp_size}, count, op);                 \
  }
#include "kernels/periodic/walk_launches.inc"
