// A warp keeps one group of bodies in registers, eight to a lane, and meets a run of chunks. In each of 32
// rounds a lane takes a different body of the chunk, and that body's running sum passes from lane to lane
// by shuffle. Every pair is thus evaluated once, and only finished sums go to the fixed-point totals.
//
// A group's own chunks are the exception. Each acts on the whole group and its sums are dropped, since
// masking half of the pairs would make these meetings slower than the rest.
#pragma once

#include "kernels/cuda/runtime/limits.cuh"
#include "kernels/gravity/gravity_pass.hpp"

namespace mote::gpu {

constexpr int per_lane = group_bodies / warp_size;
static_assert(chunk_bodies == warp_size);

template <class Real>
struct alignas(16) Padded {
  Vec3<Real> vector;
  Real scalar;
};

template <class Real>
using PerGroupBody = Padded<Real>[per_lane][warp_size];

/// A chunk is stored twice over, so that lane l reads slots l to l + 31 with no wrapping.
template <class Real>
struct WarpMemory {
  Padded<Real> bodies[2 * chunk_bodies];
  Padded<Real> rests[2 * chunk_bodies];
  PerGroupBody<Real> own;  ///< The group's rests, for which registers have no room, and at last its sums.
};

/// A warp may take only some of the rounds in which a group meets a chunk.
struct Meeting {
  int32_t group, chunk;
  int first_round = 0, end_round = chunk_bodies;

  /// This is below per_lane for one of the group's own chunks.
  __device__ int32_t chunk_in_group() const { return chunk - group * chunks_per_group; }
  __device__ int32_t other_in(int round) const {
    return chunk * chunk_bodies + (threadIdx.x + round) % chunk_bodies;
  }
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

  __device__ __forceinline__ static void hand_back(const GravityScene& scene, Meeting meeting,
                                                   Vec3<Real> reaction, Real reaction_depth) {
    if (meeting.chunk_in_group() >= per_lane)
      scene.add<WithPotential>(meeting.other_in(meeting.end_round), reaction, reaction_depth);
  }

  /// `other` is this lane's body of the chunk, and `rests` are those of the group.
  template <Encounter Kind>
  __device__ __forceinline__ void meet(const GravityScene& scene, Softening<Real> softening,
                                       WarpMemory<Real>& memory, const PerGroupBody<Real>& rests,
                                       const LocalBody<Real>& other, Meeting meeting) {
    const int lane = threadIdx.x % warp_size;
    __syncwarp();
    // Masses are fractions of the total. A smaller one would take a stretched field out of a float's range.
    // Doubles are not relative to the group, so stretching would round away a close pair's separation.
    if (Kind == Encounter::far && GroupFrame<Real>::splits &&
        __all_sync(whole_warp, other.mass > Real(0x1p-40))) {
      const Real stretch = reciprocal_sqrt(other.mass);
      memory.bodies[lane] = memory.bodies[lane + chunk_bodies] = {other.at * stretch, stretch};
      memory.rests[lane] = memory.rests[lane + chunk_bodies] = {
          {softening.floor() * square(stretch), other.mass * stretch, 0}};
      __syncwarp();
      return meet_stretched(scene, memory, meeting.chunk);
    }
    memory.bodies[lane] = memory.bodies[lane + chunk_bodies] = {other.at, other.mass};
    if constexpr (Kind != Encounter::far)
      memory.rests[lane] = memory.rests[lane + chunk_bodies] = {other.rest, norm2(other.at) / (16 * 16)};
    __syncwarp();
    if (Kind == Encounter::near && __all_sync(whole_warp, other.mass > 0))
      return meet_unmasked(scene, softening, memory, rests, meeting);
    meet_masked<Kind>(scene, softening, memory, rests, meeting);
  }

  template <Encounter Kind>
  __device__ __forceinline__ void meet_masked(const GravityScene& scene, Softening<Real> softening,
                                              const WarpMemory<Real>& memory, const PerGroupBody<Real>& rests,
                                              Meeting meeting) {
    const int lane = threadIdx.x % warp_size;
    const int32_t first = meeting.group * group_bodies + lane;
    Vec3<Real> reaction;
    Real reaction_depth = 0;
#pragma unroll(Kind == Encounter::far ? 4 : 1)
    for (int round = meeting.first_round; round < meeting.end_round; ++round) {
      const Padded<Real> stored = memory.bodies[lane + round];
      LocalBody<Real> other{stored.vector, stored.scalar, {}};
      if constexpr (Kind != Encounter::far) other.rest = memory.rests[lane + round].vector;
      const int32_t j = meeting.other_in(round);
#pragma unroll
      for (int k = 0; k < per_lane; ++k) {
        Vec3<Real> d;
        const PointField<Real> field =
            field_between<Kind>(LocalBody<Real>{bodies[k].at, bodies[k].mass, rests[k][lane].vector}, other,
                                softening, j < scene.count && j != first + k * warp_size, d);
        exchange(k, d, other.mass, field, reaction, reaction_depth);
      }
      pass_on(reaction, reaction_depth);
    }
    hand_back(scene, meeting, reaction, reaction_depth);
  }

  /// Meets a near chunk, all of whose bodies have mass. Few of its pairs are close enough for rounding to
  /// matter, by the rule of GroupFrame, so the rests are added only in the rounds that have one.
  __device__ __forceinline__ void meet_unmasked(const GravityScene& scene, Softening<Real> softening,
                                                const WarpMemory<Real>& memory,
                                                const PerGroupBody<Real>& rests, Meeting meeting) {
    const int lane = threadIdx.x % warp_size;
    // In the first round of one of the group's own chunks, each lane meets one of its own bodies.
    const int own_round = meeting.chunk_in_group() < per_lane ? 0 : -1;
    Vec3<Real> reaction;
    Real reaction_depth = 0;
#pragma unroll 1
    for (int round = meeting.first_round; round < meeting.end_round; ++round) {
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
      if (round == own_round || (GroupFrame<Real>::splits && nearest2 < rest.scalar)) {
#pragma unroll
        for (int k = 0; k < per_lane; ++k) {
          d[k] += rest.vector - rests[k][lane].vector;
          const bool is_itself = round == 0 && k == meeting.chunk_in_group();
          r2[k] = is_itself ? Real(INFINITY) : dot_plus(d[k], d[k], softening.floor());
        }
      }
#pragma unroll
      for (int k = 0; k < per_lane; ++k)
        exchange(k, d[k], other.scalar, newton_field(r2[k]), reaction, reaction_depth);
      pass_on(reaction, reaction_depth);
    }
    hand_back(scene, meeting, reaction, reaction_depth);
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

  __device__ __forceinline__ void store_sums(PerGroupBody<Real>& sums) const {
#pragma unroll
    for (int k = 0; k < per_lane; ++k) sums[k][threadIdx.x % warp_size] = {accelerations[k], depths[k]};
  }
};

}  // namespace mote::gpu
