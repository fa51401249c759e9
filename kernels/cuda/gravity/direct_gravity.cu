// These kernels share out the meetings of groups with chunks: among warps if the bodies are sorted, and
// otherwise among blocks.
#include "kernels/core/team.hpp"
#include "kernels/cuda/gravity/direct_meetings.cuh"
#include "kernels/cuda/runtime/dependent_launch.cuh"
#include "kernels/cuda/runtime/launch.cuh"

namespace mote::gpu {
namespace {

constexpr int warps_per_block = 4;

template <class Real>
constexpr int resident_gravity_blocks = sizeof(Real) == sizeof(float) ? 4 : 2;

/// Numbers the meetings of a group with a chunk, group after group.
struct Meetings {
  int64_t chunks = 0;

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

/// Meets the far chunks of a run, or the near ones. Keeping the two apart spares the far loop the registers
/// that the near one needs. Returns whether it passed over any chunk.
template <Encounter Kind, bool WithPotential, class Real>
__device__ __forceinline__ bool meet_run(const GravityScene& scene, WarpMemory<Real>& memory, int32_t group,
                                         int32_t begin, int32_t end) {
  constexpr bool near = Kind != Encounter::far;
  const int lane = threadIdx.x % warp_size;
  const Softening<Real> softening = scene.scaled_softening<Real>();
  const GroupFrame<Real> frame(scene, group, softening);
  const auto is_wanted = [&](int32_t chunk) { return frame.is_near(chunk) == near; };
  const unsigned whole_run = __ballot_sync(whole_warp, begin + lane < end);
  const unsigned wanted = __ballot_sync(whole_warp, begin + lane < end && is_wanted(begin + lane));
  if (wanted == 0) return true;

  const int32_t first = group * group_bodies + lane;
  const double scale = scene.per_length();
  LaneBodies<Real, WithPotential> own;
#pragma unroll
  for (int k = 0; k < per_lane; ++k) {
    own.bodies[k] = frame.localize(scene.body(first + k * warp_size, scale));
    if constexpr (near) memory.own[k][lane] = {own.bodies[k].rest, 0};
    // A shuffle to itself hides where a value came from, or the compiler converts it again in every round.
    for (int axis = 0; axis < 3; ++axis) {
      own.bodies[k].at[axis] = __shfl_sync(whole_warp, own.bodies[k].at[axis], lane);
    }
  }
  for (unsigned left = wanted; left != 0; left &= left - 1) {
    const int32_t chunk = begin + __ffs(left) - 1;
    own.template meet<Kind>(scene, softening, memory, memory.own,
                            frame.localize(scene.body(chunk * chunk_bodies + lane, scale)), {group, chunk});
  }
  own.store_sums(memory.own);
  // Unrolled, this would take longer to fetch than to run.
#pragma unroll 1
  for (int k = 0; k < per_lane; ++k)
    scene.add<WithPotential>(first + k * warp_size, memory.own[k][lane].vector, memory.own[k][lane].scalar);
  return wanted != whole_run;
}

/// Each warp takes one run of one group's chunks. A loop over groups would hide from the compiler that the
/// lanes stay together, and slow every round.
template <class Real, bool WithPotential, Encounter Near>
__global__ void __launch_bounds__(warps_per_block* warp_size, resident_gravity_blocks<Real>)
    sum_sorted_pairs(AbortFlag abort_flag, const __grid_constant__ GravityScene scene, int32_t per_run) {
  __shared__ __align__(16) std::byte storage[warps_per_block * sizeof(WarpMemory<Real>)];
  // The shuffle tells the compiler that the whole warp takes the same branches.
  const int warp = __shfl_sync(whole_warp, threadIdx.x / warp_size, 0);
  const int32_t group = scene.share.item_at(blockIdx.y * warps_per_block + warp);
  const int32_t run_start = blockIdx.x * per_run;
  const int32_t begin = max(run_start, group * chunks_per_group);
  const int32_t end = min(run_start + per_run, divide_up(scene.count, int{chunk_bodies}));
  if (is_aborted_once_due(abort_flag) || begin >= end) return;
  WarpMemory<Real>& memory = reinterpret_cast<WarpMemory<Real>*>(storage)[warp];
  if (meet_run<Encounter::far, WithPotential>(scene, memory, group, begin, end))
    meet_run<Near, WithPotential>(scene, memory, group, begin, end);
}

template <class Real, Encounter Near>
void launch_sorted(const Queue& queue, AbortFlag abort_flag, const GravityPass<Real>& pass) {
  const Meetings meetings{divide_up(pass.scene.count, chunk_bodies)};
  // Long runs spare atomics. But near chunks take longer than far ones, so there are more runs than the card
  // holds at once, to even that out. One lane tests each chunk.
  const int64_t warps = int64_t{4} * pass.scene.processors * resident_gravity_blocks<Real> * warps_per_block;
  const auto per_run = static_cast<int32_t>(std::min<int64_t>(divide_up(meetings.count(), warps), warp_size));
  const dim3 blocks(
      divide_up<int64_t>(meetings.chunks, per_run),
      divide_up(divide_up(pass.scene.count, group_bodies), warps_per_block * pass.scene.share.ranks));
  launch(queue, "summing gravity",
         pass.with_potential ? sum_sorted_pairs<Real, true, Near> : sum_sorted_pairs<Real, false, Near>,
         {blocks, warps_per_block * warp_size, 0, true}, abort_flag, pass.scene, per_run);
}

/// A block takes a run of one group's rounds, which are counted from the first of chunk zero. In a small
/// system, loading a group and adding up its sums take as long as its meetings, so the warps share that too.
template <Encounter Kind, bool WithPotential, class Real>
__device__ __forceinline__ void meet_in_block(const GravityScene& scene, WarpMemory<Real>* memories,
                                              int32_t group, int32_t begin, int32_t end) {
  constexpr int per_thread = per_lane / warps_per_block;
  const int warp = __shfl_sync(whole_warp, threadIdx.x / warp_size, 0);
  const int lane = threadIdx.x % warp_size;
  const int32_t first = group * group_bodies + warp * per_thread * warp_size + lane;
  int32_t round = begin + (end - begin) * warp / warps_per_block;
  const int32_t end_round = begin + (end - begin) * (warp + 1) / warps_per_block;

  // These are asked for before the scale, so that they do not wait for it.
  Body loaded[per_thread];
  for (int k = 0; k < per_thread; ++k) loaded[k] = scene.body(first + k * warp_size, 1);
  Body other = scene.body(round / chunk_bodies * chunk_bodies + lane, 1);
  const double scale = scene.per_length();
  const Softening<Real> softening = scene.scaled_softening<Real>();
  Vec3d sum;
  for (const Body& body : loaded) sum += body.at;
  sum = {sum_over_lanes<warp_size>(sum.x), sum_over_lanes<warp_size>(sum.y),
         sum_over_lanes<warp_size>(sum.z)};
  // No chunk has been stored yet, and in double the block has no shared memory to spare.
  auto* sums_of_warps = reinterpret_cast<Vec3d*>(memories[0].bodies);
  if (lane == 0) sums_of_warps[warp] = sum;
  __syncthreads();
  sum = {};
  for (int each = 0; each < warps_per_block; ++each) sum += sums_of_warps[each];
  // The nearer the centre is to most bodies, the fewer pairs count as close.
  const GroupFrame<Real> frame(sum * (scale / group_bodies));
  PerGroupBody<Real>& points = memories[0].own;
  PerGroupBody<Real>& rests = memories[1].own;
  for (int k = 0; k < per_thread; ++k) {
    const LocalBody<Real> body = frame.localize({loaded[k].at * scale, loaded[k].mass});
    points[warp * per_thread + k][lane] = {body.at, body.mass};
    rests[warp * per_thread + k][lane] = {body.rest, 0};
  }
  __syncthreads();

  LaneBodies<Real, WithPotential> own;
#pragma unroll
  for (int k = 0; k < per_lane; ++k) own.bodies[k] = {points[k][lane].vector, points[k][lane].scalar, {}};
  while (round < end_round) {
    const int32_t chunk = round / chunk_bodies;
    const Meeting meeting{group, chunk, round % chunk_bodies,
                          min(end_round - chunk * chunk_bodies, chunk_bodies)};
    own.template meet<Kind>(scene, softening, memories[warp], rests,
                            frame.localize({other.at * scale, other.mass}), meeting);
    round = (chunk + 1) * chunk_bodies;
    other = scene.body(round + lane, 1);
  }

  __syncthreads();
  own.store_sums(memories[warp].own);
  __syncthreads();
#pragma unroll 1
  for (int k = 0; k < per_thread; ++k) {
    Padded<Real> total{};
    for (int each = 0; each < warps_per_block; ++each) {
      const Padded<Real> part = memories[each].own[warp * per_thread + k][lane];
      total = {total.vector + part.vector, total.scalar + part.scalar};
    }
    scene.add<WithPotential>(first + k * warp_size, total.vector, total.scalar);
  }
}

/// Each block takes `per_block` rounds in a row. `meetings` has some chunks past the real ones, which stand
/// for the time that a block takes to go on to another group.
template <class Real, bool WithPotential, Encounter Near>
__global__ void __launch_bounds__(warps_per_block* warp_size, resident_gravity_blocks<Real>)
    sum_unsorted_pairs(AbortFlag abort_flag, const __grid_constant__ GravityScene scene, Meetings meetings,
                       int32_t per_block) {
  __shared__ __align__(16) std::byte storage[warps_per_block * sizeof(WarpMemory<Real>)];
  const int64_t first = (int64_t{blockIdx.x} * scene.share.ranks + scene.share.rank) * per_block;
  int32_t group = meetings.group_of(std::min(first / chunk_bodies, meetings.count() - 1));
  auto begin = static_cast<int32_t>(first - meetings.before(group) * chunk_bodies) + group * group_bodies;
  const int32_t real_end = divide_up(scene.count, int{chunk_bodies}) * chunk_bodies;
  if (is_aborted_once_due(abort_flag)) return;
  for (int32_t left = per_block; left > 0 && group * group_bodies < scene.count;
       begin = ++group * group_bodies) {
    if (begin < real_end)
      meet_in_block<Near, WithPotential>(scene, reinterpret_cast<WarpMemory<Real>*>(storage), group, begin,
                                         min(begin + left, real_end));
    left -= static_cast<int32_t>(meetings.chunks) * chunk_bodies - begin;
  }
}

template <class Real, Encounter Near>
void launch_unsorted(const Queue& queue, AbortFlag abort_flag, const GravityPass<Real>& pass) {
  constexpr int chunks_between_groups = 1;
  // A block with less to do would spend most of its time on its sums.
  constexpr int fewest_rounds = 96;
  const Meetings meetings{divide_up(pass.scene.count, chunk_bodies) + chunks_between_groups};
  // A float would lose digits in a longer sum.
  constexpr int most_rounds = 1024 * warps_per_block;
  const int64_t rounds = meetings.count() * chunk_bodies;
  const int64_t at_once =
      pass.scene.processors *
      std::clamp<int64_t>(rounds / (pass.scene.processors * fewest_rounds), 1, resident_gravity_blocks<Real>);
  const int64_t blocks = at_once * divide_up(rounds, at_once * most_rounds);
  launch(queue, "summing gravity",
         pass.with_potential ? sum_unsorted_pairs<Real, true, Near> : sum_unsorted_pairs<Real, false, Near>,
         {divide_up<unsigned>(blocks, pass.scene.share.ranks), warps_per_block * warp_size, 0, true},
         abort_flag, pass.scene, meetings, static_cast<int32_t>(divide_up(rounds, blocks)));
}

template <Encounter Near, class Real>
void launch_pairs(const Queue& queue, AbortFlag abort_flag, const GravityPass<Real>& pass) {
  (pass.scene.chunk_bounds.empty() ? launch_unsorted<Real, Near>
                                   : launch_sorted<Real, Near>)(queue, abort_flag, pass);
}

}  // namespace

void direct_gravity(const Queue& queue, AbortFlag abort_flag, const AnyGravityPass& pass) {
  std::visit(
      [&](const auto& typed) {
        if (typed.scene.softening.spline_radius > 0) {
          launch_pairs<Encounter::near_with_spline>(queue, abort_flag, typed);
        } else {
          launch_pairs<Encounter::near>(queue, abort_flag, typed);
        }
      },
      pass);
}

}  // namespace mote::gpu
