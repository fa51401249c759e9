// A warp keeps one group of bodies in registers, eight to a lane, and meets a run of chunks. In each of 32
// rounds a lane takes a different body of the chunk, and that body's running sum passes from lane to lane
// by shuffle. Every pair is thus evaluated once, and only finished sums go to the fixed-point totals.
#include "kernels/cuda/runtime/launch.cuh"
#include "kernels/gravity/gravity_pass.hpp"

namespace mote::gpu {
namespace {

constexpr int warps_per_block = 4;
constexpr int per_lane = group_bodies / warp_size;
static_assert(chunk_bodies == warp_size);

template <class Real>
struct alignas(16) Padded {
  Vec3<Real> vector;
  Real scalar;
};

/// A chunk is stored twice over, so that lane l reads slots l to l + 31 with no wrapping.
template <class Real>
struct WarpMemory {
  Padded<Real> bodies[2 * chunk_bodies];
  Padded<Real> rests[2 * chunk_bodies];
};

template <class Real, bool WithPotential>
struct LaneBodies {
  LocalBody<Real> bodies[per_lane];
  Vec3<Real> accelerations[per_lane];
  Real depths[per_lane] = {};

  /// `first` is this lane's first body; its others follow at intervals of 32.
  template <Encounter Kind>
  __device__ __forceinline__ void meet(const GravityScene& scene, Softening<Real> softening,
                                       const WarpMemory<Real>& memory, int32_t first, int32_t chunk) {
    const int lane = threadIdx.x % warp_size;
    Vec3<Real> reaction;
    Real reaction_depth = 0;
#pragma unroll(Kind == Encounter::far ? 4 : 1)
    for (int round = 0; round < chunk_bodies; ++round) {
      const Padded<Real> stored = memory.bodies[lane + round];
      LocalBody<Real> other{stored.vector, stored.scalar, {}};
      if constexpr (Kind != Encounter::far) other.rest = memory.rests[lane + round].vector;
      const int32_t j = chunk * chunk_bodies + (lane + round) % chunk_bodies;
      const int32_t lead = j < scene.count ? j - first : 0;
#pragma unroll
      for (int k = 0; k < per_lane; ++k) {
        Vec3<Real> d;
        const PointField<Real> field =
            field_between<Kind>(bodies[k], other, softening, k * warp_size < lead, d);
        accelerations[k] = scale_add(other.mass * field.pull, d, accelerations[k]);
        reaction = scale_add(-bodies[k].mass * field.pull, d, reaction);
        if constexpr (WithPotential) {
          depths[k] = std::fma(other.mass, field.depth, depths[k]);
          reaction_depth = std::fma(bodies[k].mass, field.depth, reaction_depth);
        }
      }
      for (int axis = 0; axis < 3; ++axis) reaction[axis] = __shfl_sync(whole_warp, reaction[axis], lane + 1);
      if constexpr (WithPotential) reaction_depth = __shfl_sync(whole_warp, reaction_depth, lane + 1);
    }
    scene.add<WithPotential>(chunk * chunk_bodies + lane, reaction, reaction_depth);
  }

  /// Meets a far chunk, with each of its bodies' lengths stretched by 1 / sqrt(mass). The field in those
  /// lengths already holds that mass, which saves one of a pair's seventeen instructions.
  __device__ __forceinline__ void meet_stretched(const GravityScene& scene, const WarpMemory<Real>& memory,
                                                 int32_t chunk) {
    const int lane = threadIdx.x % warp_size;
    Vec3<Real> reaction;
    Real reaction_depth = 0;
#pragma unroll 4
    for (int round = 0; round < chunk_bodies; ++round) {
      const Padded<Real> other = memory.bodies[lane + round];
      const Real floor = memory.rests[lane + round].vector.x;
      const Real shrink = memory.rests[lane + round].vector.y;
#pragma unroll
      for (int k = 0; k < per_lane; ++k) {
        const Vec3<Real> d = scale_add(-other.scalar, bodies[k].at, other.vector);
        const PointField<Real> field = newton_field(dot_plus(d, d, floor));
        accelerations[k] = scale_add(field.pull, d, accelerations[k]);
        reaction = scale_add(-bodies[k].mass * field.pull, d, reaction);
        if constexpr (WithPotential) {
          depths[k] = std::fma(shrink, field.depth, depths[k]);
          reaction_depth = std::fma(bodies[k].mass, field.depth, reaction_depth);
        }
      }
      for (int axis = 0; axis < 3; ++axis) reaction[axis] = __shfl_sync(whole_warp, reaction[axis], lane + 1);
      if constexpr (WithPotential) reaction_depth = __shfl_sync(whole_warp, reaction_depth, lane + 1);
    }
    const Real stretch = memory.bodies[lane].scalar;
    scene.add<WithPotential>(chunk * chunk_bodies + lane, reaction * square(stretch),
                             reaction_depth * stretch);
  }
};

/// Meets the far chunks of a run, or the near ones. Keeping the two apart spares the far loop the registers
/// that the near one needs. Returns whether it passed over any chunk.
template <Encounter Kind, bool WithPotential, class Real>
__device__ __forceinline__ bool meet_run(const GravityScene& scene, WarpMemory<Real>& memory, int32_t group,
                                         int32_t begin, int32_t end) {
  constexpr bool near = Kind != Encounter::far;
  const int lane = threadIdx.x % warp_size;
  const Softening<Real> softening = scene.scaled_softening<Real>();
  const GroupFrame<Real> frame(scene.group_bounds[group], softening);
  const auto is_wanted = [&](int32_t chunk) { return frame.is_near(scene.chunk_bounds[chunk]) == near; };
  const unsigned whole_run = __ballot_sync(whole_warp, begin + lane < end);
  const unsigned wanted = __ballot_sync(whole_warp, begin + lane < end && is_wanted(begin + lane));
  if (wanted == 0) return true;

  const int32_t first = group * group_bodies + lane;
  LaneBodies<Real, WithPotential> own;
#pragma unroll
  for (int k = 0; k < per_lane; ++k) {
    own.bodies[k] = frame.localize(scene.bodies[first + k * warp_size]);
    // A shuffle to itself hides where a value came from, or the compiler converts it again in every round.
    for (int axis = 0; axis < 3; ++axis) {
      own.bodies[k].at[axis] = __shfl_sync(whole_warp, own.bodies[k].at[axis], lane);
    }
  }
  for (unsigned left = wanted; left != 0; left &= left - 1) {
    const int32_t chunk = begin + __ffs(left) - 1;
    const LocalBody<Real> other = frame.localize(scene.bodies[chunk * chunk_bodies + lane]);
    __syncwarp();
    // Masses are fractions of the total. A smaller one would take a stretched field out of a float's range.
    // Doubles are not relative to the group, so stretching would round away a close pair's separation.
    if (!near && GroupFrame<Real>::splits && __all_sync(whole_warp, other.mass > Real(0x1p-40))) {
      const Real stretch = reciprocal_sqrt(other.mass);
      memory.bodies[lane] = memory.bodies[lane + chunk_bodies] = {other.at * stretch, stretch};
      memory.rests[lane] = memory.rests[lane + chunk_bodies] = {
          {softening.floor() * square(stretch), other.mass * stretch, 0}};
      __syncwarp();
      own.meet_stretched(scene, memory, chunk);
      continue;
    }
    memory.bodies[lane] = memory.bodies[lane + chunk_bodies] = {other.at, other.mass};
    if constexpr (near) memory.rests[lane] = memory.rests[lane + chunk_bodies] = {other.rest, 0};
    __syncwarp();
    own.template meet<Kind>(scene, softening, memory, first, chunk);
  }
#pragma unroll
  for (int k = 0; k < per_lane; ++k) {
    scene.add<WithPotential>(first + k * warp_size, own.accelerations[k], own.depths[k]);
  }
  return wanted != whole_run;
}

template <class Real, bool WithPotential, Encounter Near>
__global__ void __launch_bounds__(warps_per_block* warp_size, sizeof(Real) == sizeof(float) ? 4 : 2)
    sum_pairs(AbortFlag abort_flag, const __grid_constant__ GravityScene scene, int32_t chunks_per_run) {
  __shared__ __align__(16) std::byte storage[warps_per_block * sizeof(WarpMemory<Real>)];
  // The shuffle tells the compiler that the whole warp takes the same branches.
  const int warp = __shfl_sync(whole_warp, threadIdx.x / warp_size, 0);
  const int32_t group = scene.share.item_at(blockIdx.y * warps_per_block + warp);
  const int32_t run_start = blockIdx.x * chunks_per_run;
  const int32_t begin = max(run_start, group * chunks_per_group);
  const int32_t end = min(run_start + chunks_per_run, divide_up(scene.count, int{chunk_bodies}));
  if (begin >= end || abort_flag.is_set()) return;
  WarpMemory<Real>& memory = reinterpret_cast<WarpMemory<Real>*>(storage)[warp];
  if (meet_run<Encounter::far, WithPotential>(scene, memory, group, begin, end)) {
    meet_run<Near, WithPotential>(scene, memory, group, begin, end);
  }
}

template <class Real, Encounter Near>
void launch_pairs(const Queue& queue, AbortFlag abort_flag, const GravityPass<Real>& pass) {
  const int64_t chunks = divide_up(pass.scene.count, chunk_bodies);
  const int64_t groups = divide_up(pass.scene.count, group_bodies);
  // Short runs spread a small system over the card, and long ones spare atomics. One lane tests each chunk.
  constexpr int64_t warps_wanted_per_multiprocessor = 64;
  const int64_t even_share = groups * chunks / 2 / (queue.multiprocessors * warps_wanted_per_multiprocessor);
  const int64_t run = std::clamp<int64_t>(even_share, 1, warp_size);
  const dim3 blocks(divide_up(chunks, run),
                    divide_up<int64_t>(groups, warps_per_block * pass.scene.share.ranks));
  launch(queue, "summing gravity",
         pass.with_potential ? sum_pairs<Real, true, Near> : sum_pairs<Real, false, Near>,
         {blocks, warps_per_block * warp_size}, abort_flag, pass.scene, static_cast<int32_t>(run));
}

}  // namespace

void direct_gravity(const Queue& queue, AbortFlag abort_flag, const AnyGravityPass& pass) {
  std::visit(
      [&](const auto& typed) {
        using Real = typename std::decay_t<decltype(typed)>::Real;
        if (typed.scene.softening.spline_radius > 0) {
          launch_pairs<Real, Encounter::near_with_spline>(queue, abort_flag, typed);
        } else {
          launch_pairs<Real, Encounter::near>(queue, abort_flag, typed);
        }
      },
      pass);
}

}  // namespace mote::gpu
