// A warp walks the tree for one cell. Its lanes test 32 sources at a time, queue the accepted ones, and
// expand them 32 at a time.
#pragma once

#include "kernels/cuda/gravity/range_stacks.cuh"

namespace mote::gpu {

constexpr int walk_warps = 2;

template <class T>
__device__ __forceinline__ T warp_sum(T value) {
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync(whole_warp, value, distance);
  return value;
}

class WarpListReader {
 public:
  __device__ WarpListReader(const fmm::ListPool& pool, fmm::List list) : pool_(pool), rest_(list) {}

  __device__ bool is_done() const { return rest_.count <= 0; }
  /// Returns this lane's entry of the next chunk, or -1.
  __device__ int32_t next() {
    const int32_t entry = lane_index() < rest_.count ? pool_.entry(rest_.first_chunk, lane_index()) : -1;
    rest_.count -= warp_size;
    if (rest_.count > 0) rest_.first_chunk = pool_.next_chunk[rest_.first_chunk];
    return entry;
  }

 private:
  const fmm::ListPool& pool_;
  fmm::List rest_;
};

struct WarpListWriter {
  fmm::List list;
  int32_t chunk = 0;

  __device__ void add(const fmm::ListPool& pool, bool has_entry, int32_t entry) {
    const unsigned adding = __ballot_sync(whole_warp, has_entry);
    const int room = -list.count & (warp_size - 1);
    int32_t fresh = chunk;
    if (__popc(adding) > room) {
      if (lane_index() == 0) {
        fresh = pool.take();
        if (list.count > 0) pool.next_chunk[chunk] = fresh;
      }
      fresh = __shfl_sync(whole_warp, fresh, 0);
      if (list.count == 0) list.first_chunk = fresh;
    }
    const int place = lanes_before(adding);
    if (has_entry) pool.entry(place < room ? chunk : fresh, list.count + place) = entry;
    chunk = fresh;
    list.count += __popc(adding);
  }
};

template <class Real>
__global__ void __launch_bounds__(walk_warps* warp_size, sizeof(Real) == sizeof(float) ? 8 : 4)
    walk_level(int32_t count, const __grid_constant__ fmm::M2L<Real> walk) {
  using fmm::Acceptance;
  __shared__ RangeStacks::Memory stack_memory[walk_warps];
  __shared__ int32_t queues[walk_warps][2 * warp_size];
  const fmm::Tree<Real>& tree = walk.tree;
  const int warp = __shfl_sync(whole_warp, threadIdx.x / warp_size, 0);
  const int lane = lane_index();
  const int32_t index = walk.first_cell + blockIdx.x * walk_warps + warp;
  if (index >= walk.first_cell + count || tree.cells[index].active == 0) return;
  if (__any_sync(whole_warp, tree.pool.overflowed())) return;

  fmm::AcceptanceCriterion<Real> criterion{tree.cells[index], tree.points.data(), tree.is_spline};
  const fmm::InteractionLists inherited = tree.interaction_lists[criterion.target.parent];
  float pull = 0;
  for (WarpListReader reader(tree.pool, inherited.near); !reader.is_done();) {
    if (const int32_t source = reader.next(); source >= 0) pull += criterion.pull_of(tree.cells[source]);
  }
  criterion.allowed = walk.tolerance * (inherited.far_pull + warp_sum(pull));

  WarpListReader input(tree.pool, inherited.near);
  RangeStacks stacks(stack_memory[warp]);
  WarpListWriter near, far_for_bodies;
  taylor::Local<Real> local;
  float far_pull = 0;
  int32_t* const queue = queues[warp];
  for (int queued = 0;;) {
    while (queued < warp_size) {
      const bool has_opened = !stacks.is_empty();
      if (!has_opened && input.is_done()) break;
      const int32_t source = has_opened ? stacks.pop() : input.next();
      const fmm::Cell cell = tree.cells[source >= 0 ? source : index];
      const Acceptance acceptance = source >= 0 ? criterion.on(cell) : Acceptance::skip;
      stacks.push(acceptance == Acceptance::open, cell.level - 1, {cell.first_child, cell.end_child});
      near.add(tree.pool, acceptance == Acceptance::pass_on, source);
      far_for_bodies.add(tree.pool, acceptance == Acceptance::expand_for_bodies, source);
      const unsigned accepted = __ballot_sync(whole_warp, acceptance == Acceptance::expand);
      if (acceptance == Acceptance::expand) {
        queue[queued + lanes_before(accepted)] = source;
        far_pull += criterion.pull_of(cell);
      }
      queued += __popc(accepted);
    }
    if (queued == 0) break;
    __syncwarp();
    const int taken = min(queued, warp_size);
    queued -= taken;
    if (lane < taken)
      tree.add_source(local, Real(criterion.target.unit()), criterion.target, {}, queue[queued + lane]);
    __syncwarp();
  }

  // Each round halves both the lanes that share a sum and the terms that a lane holds.
  constexpr int terms = taylor::Local<Real>::terms;
  constexpr int padded = divide_up(terms, warp_size) * warp_size;
  Real sums[padded] = {};
  taylor::unroll<0, terms>([&](auto term) { sums[term] = local.of[term]; });
  taylor::unroll<0, 5>([&](auto round) {
    constexpr int bit = 1 << decltype(round)::value;
    const bool is_upper = (lane & bit) != 0;
    taylor::unroll<0, padded / (2 * bit)>([&](auto pair) {
      const Real given = is_upper ? sums[2 * pair] : sums[2 * pair + 1];
      sums[pair] = (is_upper ? sums[2 * pair + 1] : sums[2 * pair]) + __shfl_xor_sync(whole_warp, given, bit);
    });
  });
  taylor::unroll<0, padded / warp_size>([&](auto row) {
    if (row * warp_size + lane < terms) tree.locals[index].of[row * warp_size + lane] = sums[row];
  });
  far_pull = warp_sum(far_pull);
  if (lane == 0)
    tree.interaction_lists[index] = {near.list, far_for_bodies.list, inherited.far_pull + far_pull};
}

}  // namespace mote::gpu
