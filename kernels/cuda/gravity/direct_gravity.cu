// A warp keeps one group of bodies in registers, eight to a lane, and meets a run of chunks. In each of 32
// rounds a lane takes a different body of the chunk, and that body's running sum passes from lane to lane
// by shuffle. Every pair is thus evaluated once, and only finished sums go to the fixed-point totals.
#include "kernels/core/team.hpp"
#include "kernels/cuda/runtime/dependent_launch.cuh"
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
  Padded<Real> own[per_lane][warp_size];  ///< The group's rests, for which registers have no room, and at
                                          ///< last its sums.
};

template <class Real, bool WithPotential>
struct LaneBodies {
  LocalBody<Real> bodies[per_lane];
  Vec3<Real> accelerations[per_lane];
  Real depths[per_lane] = {};

  __device__ __forceinline__ void exchange(int k, Vec3<Real> d, Real other_mass, PointField<Real> field,
                                           Vec3<Real>& reaction, Real& reaction_depth) {
    accelerations[k] = scale_add(other_mass * field.pull, d, accelerations[k]);
    reaction = scale_add(-bodies[k].mass * field.pull, d, reaction);
    if constexpr (WithPotential) {
      depths[k] = std::fma(other_mass, field.depth, depths[k]);
      reaction_depth = std::fma(bodies[k].mass, field.depth, reaction_depth);
    }
  }

  __device__ __forceinline__ static void pass_on(Vec3<Real>& reaction, Real& reaction_depth) {
    const int next = threadIdx.x % warp_size + 1;
    for (int axis = 0; axis < 3; ++axis) reaction[axis] = __shfl_sync(whole_warp, reaction[axis], next);
    if constexpr (WithPotential) reaction_depth = __shfl_sync(whole_warp, reaction_depth, next);
  }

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
            field_between<Kind>(LocalBody<Real>{bodies[k].at, bodies[k].mass, memory.own[k][lane].vector},
                                other, softening, k * warp_size < lead, d);
        exchange(k, d, other.mass, field, reaction, reaction_depth);
      }
      pass_on(reaction, reaction_depth);
    }
    scene.add<WithPotential>(chunk * chunk_bodies + lane, reaction, reaction_depth);
  }

  /// Meets a near chunk of another group, all of whose bodies have mass. Few of its pairs are close enough
  /// for rounding to matter, by the rule of GroupFrame, so the rests are added only in the rounds that have
  /// one.
  __device__ __forceinline__ void meet_unmasked(const GravityScene& scene, Softening<Real> softening,
                                                const WarpMemory<Real>& memory, int32_t chunk) {
    const int lane = threadIdx.x % warp_size;
    Vec3<Real> reaction;
    Real reaction_depth = 0;
#pragma unroll 1
    for (int round = 0; round < chunk_bodies; ++round) {
      const Padded<Real> other = memory.bodies[lane + round];
      const Padded<Real> rest = memory.rests[lane + round];
      Vec3<Real> d[per_lane];
      Real r2[per_lane];
      Real nearest2 = rest.scalar;
#pragma unroll
      for (int k = 0; k < per_lane; ++k) {
        d[k] = other.vector - bodies[k].at;
        r2[k] = dot_plus(d[k], d[k], softening.floor());
        nearest2 = std::fmin(nearest2, r2[k]);
      }
      if (GroupFrame<Real>::splits && nearest2 < rest.scalar) {
#pragma unroll
        for (int k = 0; k < per_lane; ++k) {
          d[k] += rest.vector - memory.own[k][lane].vector;
          r2[k] = dot_plus(d[k], d[k], softening.floor());
        }
      }
#pragma unroll
      for (int k = 0; k < per_lane; ++k)
        exchange(k, d[k], other.scalar, newton_field(r2[k]), reaction, reaction_depth);
      pass_on(reaction, reaction_depth);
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
      pass_on(reaction, reaction_depth);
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
  GroupFrame<Real> frame(scene, group, softening);
  const auto is_wanted = [&](int32_t chunk) { return frame.is_near(chunk) == near; };
  const unsigned whole_run = __ballot_sync(whole_warp, begin + lane < end);
  const unsigned wanted = __ballot_sync(whole_warp, begin + lane < end && is_wanted(begin + lane));
  if (wanted == 0) return true;

  const int32_t first = group * group_bodies + lane;
  LaneBodies<Real, WithPotential> own;
  Body loaded[per_lane];
  Vec3d sum;
#pragma unroll
  for (int k = 0; k < per_lane; ++k) sum += (loaded[k] = scene.bodies[first + k * warp_size]).at;
  // The nearer the centre is to most bodies, the fewer pairs count as close.
  if (near && scene.chunk_bounds.empty())
    frame.center_on(Vec3d{sum_over_lanes<warp_size>(sum.x), sum_over_lanes<warp_size>(sum.y),
                          sum_over_lanes<warp_size>(sum.z)} *
                    (1.0 / group_bodies));
#pragma unroll
  for (int k = 0; k < per_lane; ++k) {
    own.bodies[k] = frame.localize(loaded[k]);
    if constexpr (near) memory.own[k][lane] = {own.bodies[k].rest, 0};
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
    if constexpr (near)
      memory.rests[lane] = memory.rests[lane + chunk_bodies] = {other.rest, norm2(other.at) / (16 * 16)};
    __syncwarp();
    if (Kind == Encounter::near && chunk >= (group + 1) * chunks_per_group &&
        __all_sync(whole_warp, other.mass > 0)) {
      own.meet_unmasked(scene, softening, memory, chunk);
    } else {
      own.template meet<Kind>(scene, softening, memory, first, chunk);
    }
  }
#pragma unroll
  for (int k = 0; k < per_lane; ++k) memory.own[k][lane] = {own.accelerations[k], own.depths[k]};
    // Unrolled, this would take longer to fetch than to run.
#pragma unroll 1
  for (int k = 0; k < per_lane; ++k)
    scene.add<WithPotential>(first + k * warp_size, memory.own[k][lane].vector, memory.own[k][lane].scalar);
  return wanted != whole_run;
}

/// Numbers the meetings of a group with a chunk, group after group. Each warp takes as many in a row.
struct Meetings {
  int64_t chunks = 0;
  int32_t per_warp = 1;

  __host__ __device__ int64_t before(int64_t group) const {
    return group * chunks - chunks_per_group * group * (group - 1) / 2;
  }
  __host__ __device__ int64_t count() const {
    return before(divide_up<int64_t>(chunks, int{chunks_per_group}));
  }

  __device__ int32_t group_of(int64_t meeting) const {
    const double middle = static_cast<double>(chunks) / chunks_per_group + 0.5;
    auto group = static_cast<int32_t>(middle - std::sqrt(middle * middle - 2.0 * meeting / chunks_per_group));
    // Rounding may have left it one out.
    group -= before(group) > meeting ? 1 : 0;
    return group + (before(group + 1) <= meeting ? 1 : 0);
  }
};

template <class Real>
constexpr int resident_gravity_blocks = sizeof(Real) == sizeof(float) ? 4 : 2;

template <class Real, bool WithPotential, Encounter Near>
__global__ void __launch_bounds__(warps_per_block* warp_size, resident_gravity_blocks<Real>)
    sum_pairs(AbortFlag abort_flag, const __grid_constant__ GravityScene scene, Meetings meetings) {
  __shared__ __align__(16) std::byte storage[warps_per_block * sizeof(WarpMemory<Real>)];
  // The shuffle tells the compiler that the whole warp takes the same branches.
  const int warp = __shfl_sync(whole_warp, threadIdx.x / warp_size, 0);
  const int64_t first =
      ((int64_t{blockIdx.x} * scene.share.ranks + scene.share.rank) * warps_per_block + warp) *
      meetings.per_warp;
  const int64_t all_left = meetings.count() - first;
  int32_t group = all_left > 0 ? meetings.group_of(first) : 0;
  auto begin = static_cast<int32_t>(first - meetings.before(group)) + group * chunks_per_group;
  if (is_aborted_once_due(abort_flag)) return;
  WarpMemory<Real>& memory = reinterpret_cast<WarpMemory<Real>*>(storage)[warp];
  for (auto left = static_cast<int32_t>(std::min<int64_t>(all_left, meetings.per_warp)); left > 0;
       begin = ++group * chunks_per_group) {
    const int32_t end = min(begin + left, static_cast<int32_t>(meetings.chunks));
    left -= end - begin;
    if (scene.chunk_bounds.empty() ||
        meet_run<Encounter::far, WithPotential>(scene, memory, group, begin, end))
      meet_run<Near, WithPotential>(scene, memory, group, begin, end);
  }
}

template <class Real, Encounter Near>
void launch_pairs(const Queue& queue, AbortFlag abort_flag, const GravityPass<Real>& pass) {
  Meetings meetings{divide_up(pass.scene.count, chunk_bodies)};
  // Long runs spare atomics. But near chunks take longer than far ones, so sorted bodies need more runs than
  // the card holds at once, to even that out. One lane tests each chunk.
  const int64_t rounds = pass.scene.chunk_bounds.empty() ? 1 : 4;
  const int64_t warps = rounds * pass.scene.processors * resident_gravity_blocks<Real> * warps_per_block;
  meetings.per_warp = static_cast<int32_t>(std::min<int64_t>(divide_up(meetings.count(), warps), warp_size));
  const int64_t blocks =
      divide_up<int64_t>(meetings.count(), meetings.per_warp * warps_per_block * pass.scene.share.ranks);
  launch(queue, "summing gravity",
         pass.with_potential ? sum_pairs<Real, true, Near> : sum_pairs<Real, false, Near>,
         {static_cast<unsigned>(blocks), warps_per_block * warp_size, 0, true}, abort_flag, pass.scene,
         meetings);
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
