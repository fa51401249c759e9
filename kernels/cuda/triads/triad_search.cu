// A warp builds each triad's list. Its lanes first find a stretch of a row each, then test the candidates of
// all those stretches side by side, and at last sort what they have found into shells.
#include "kernels/cuda/runtime/dependent_launch.cuh"
#include "kernels/cuda/runtime/launch.cuh"
#include "kernels/cuda/runtime/load_constant.cuh"
#include "kernels/triad_lists/triad_search.hpp"

namespace mote::gpu {
namespace {

constexpr int search_threads = 128;
constexpr int search_warps = search_threads / warp_size;

__device__ __forceinline__ int lane_of_thread() { return threadIdx.x % warp_size; }
__device__ __forceinline__ int count_lanes_below(unsigned lanes) {
  return __popc(lanes & ((1U << lane_of_thread()) - 1));
}

__device__ __forceinline__ int32_t sum_up_to_lane(int32_t value) {
  MOTE_UNROLL
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const int32_t below = __shfl_up_sync(whole_warp, value, distance);
    value += lane_of_thread() >= distance ? below : 0;
  }
  return value;
}

/// Holds the neighbours that a warp has found, in the order of their slots.
struct Found {
  uint2* entries;  ///< Each with its shell.
  int32_t capacity;
  int32_t* in_shell;
  int32_t count = 0;
};

__device__ __forceinline__ float gap2_of(const TriadSearch& search, uint32_t entry) {
  return search.gap2(entry, load_constant(&search.anchor_of(entry)),
                     load_constant(&search.arm_of(entry, 0)).offset,
                     load_constant(&search.arm_of(entry, 1)).offset);
}

/// Only a candidate as near as the farthest partner can be one.
__device__ __forceinline__ void test_stretches(const TriadTables& tables, const TriadSearch& search,
                                               const RowStretch& own, const uint32_t* list,
                                               float partners_gap2, Found& found) {
  const int32_t end = sum_up_to_lane(own.length);
  const int32_t total = __shfl_sync(whole_warp, end, warp_size - 1);
  for (int32_t k = lane_of_thread(); k - lane_of_thread() < total; k += warp_size) {
    int owner = 0;
    MOTE_UNROLL
    for (int step = warp_size / 2; step > 0; step /= 2)
      owner += __shfl_sync(whole_warp, end, owner + step - 1) <= k ? step : 0;
    const RowStretch stretch{__shfl_sync(whole_warp, own.first_slot, owner),
                             __shfl_sync(whole_warp, own.slots, owner),
                             __shfl_sync(whole_warp, own.begin + own.length - end, owner), 0,
                             __shfl_sync(whole_warp, own.images, owner)};
    const uint32_t entry = k < total ? stretch.entry(k) : 0;
    const float gap2 = gap2_of(search, entry);
    bool is_near = k < total && gap2 < square(tables.radius);
    if (gap2 <= partners_gap2) {
      MOTE_ROLLED
      for (int32_t partner = 0; partner < search.partners(); ++partner) is_near &= list[partner] != entry;
    }
    const unsigned near_lanes = __ballot_sync(whole_warp, is_near);
    const int32_t place = found.count + count_lanes_below(near_lanes);
    if (is_near && place < found.capacity) {
      const int shell = tables.shell_of(gap2 * reciprocal_sqrt(gap2));
      found.entries[place] = {entry, static_cast<uint32_t>(shell)};
      atomicAdd(found.in_shell + shell, 1);
    }
    found.count += __popc(near_lanes);
  }
}

__device__ __forceinline__ void build_list(const SearchTriads& op, int32_t index, Found found) {
  const TriadTables& tables = op.tables;
  const TriadSearch search(tables, index);
  const int lane = lane_of_thread();
  uint32_t* const list = tables.list(index);
  if (!search.fits() || search.partners() > found.capacity)
    return report_unfit_list(op, search, search.partners());
  float partners_gap2 = 0;
  for (int32_t k = lane; k < search.partners(); k += warp_size)
    partners_gap2 = fmaxf(partners_gap2, gap2_of(search, list[k] = search.partner_entry(k)));
  MOTE_UNROLL
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    partners_gap2 = fmaxf(partners_gap2, __shfl_xor_sync(whole_warp, partners_gap2, distance));
  found.in_shell[lane] = 0;
  __syncwarp();
  for (int32_t k = lane; k - lane < search.stretches(); k += warp_size)
    test_stretches(tables, search, k < search.stretches() ? search.stretch(k) : RowStretch{}, list,
                   partners_gap2, found);
  if (search.partners() + found.count > found.capacity)
    return report_unfit_list(op, search, search.partners() + found.count);

  __syncwarp();
  const int32_t end = search.partners() + sum_up_to_lane(found.in_shell[lane]);
  if (lane < list_shells) tables.shell_ends[index * list_shells + lane] = end;
  found.in_shell[lane] = end - found.in_shell[lane];
  for (int32_t k = lane; k - lane < found.count; k += warp_size) {
    __syncwarp();
    const uint2 own = k < found.count ? found.entries[k] : uint2{0, list_shells};
    const unsigned alike = __match_any_sync(whole_warp, own.y);
    const int32_t place = found.in_shell[own.y] + count_lanes_below(alike);
    if (k < found.count) list[place] = own.x;
    __syncwarp();
    if (alike >> lane == 1) found.in_shell[own.y] = place + 1;
  }
  __syncwarp();
}

/// Returns -1 if there are no more than n stale replicas.
__device__ __forceinline__ int32_t nth_stale(const TriadTables& tables, int32_t n) {
  for (int32_t replica = lane_of_thread(); replica - lane_of_thread() < tables.replicas;
       replica += warp_size) {
    const bool is_stale = replica < tables.replicas && tables.states[replica].stale != 0;
    const unsigned stale_lanes = __ballot_sync(whole_warp, is_stale);
    if (n < __popc(stale_lanes))
      return replica - lane_of_thread() +
             __ffs(__ballot_sync(whole_warp, is_stale && count_lanes_below(stale_lanes) == n)) - 1;
    n -= __popc(stale_lanes);
  }
  return -1;
}

__global__ void __launch_bounds__(search_threads)
    search_triads(AbortFlag abort_flag, int32_t count, uint2* scratch,
                  const __grid_constant__ SearchTriads op) {
  __shared__ int32_t in_shell[search_warps][warp_size];
  if (is_aborted_once_due(abort_flag)) return;
  const TriadTables& tables = op.tables;

  const int32_t warp = blockIdx.x * search_warps + threadIdx.x / warp_size;

  const Found found{scratch + static_cast<size_t>(warp) * tables.list_capacity,
                    tables.list_capacity - list_overread, in_shell[threadIdx.x / warp_size]};
  if (nth_stale(tables, 0) < 0) return;
  // Other kernels may keep some blocks waiting, so the warps draw tickets for their lists.
  while (true) {
    const int32_t ticket =
        __shfl_sync(whole_warp, lane_of_thread() == 0 ? atomicAdd(tables.tickets, 1) : 0, 0);
    if (ticket >= count) return;
    // The tickets count through the stale replicas alone.
    const int32_t replica = nth_stale(tables, tables.replica_of(ticket));
    if (replica < 0) return;
    build_list(op, ticket + (replica - tables.replica_of(ticket)) * tables.triads, found);
  }
}

}  // namespace
}  // namespace mote::gpu

template <>
void mote::gpu::for_each(const Queue& queue, AbortFlag abort_flag, int32_t count, const SearchTriads& op) {
  constexpr int blocks_per_processor = 8;
  const unsigned blocks =
      std::min(divide_up(count, search_warps), blocks_per_processor * queue.multiprocessors);
  queue.scratch->reserve(sizeof(uint2) * blocks * search_warps * op.tables.list_capacity);
  launch(queue, "building triad lists", search_triads, {blocks, search_threads, 0, true}, abort_flag, count,
         reinterpret_cast<uint2*>(queue.scratch->data()), op);
}
