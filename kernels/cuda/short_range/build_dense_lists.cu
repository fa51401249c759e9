// One warp finds the neighbours of one particle, 32 candidates at a time. A thread would take so long over a
// list of hundreds, or over any list of a small system, that the card would stand idle.
#include "kernels/cuda/runtime/launch.cuh"
#include "kernels/cuda/short_range/candidates.cuh"

namespace mote::gpu {
namespace {

constexpr int block_threads = 512, block_warps = block_threads / warp_size, resident_builds = 3;
/// A row's last candidates are read as a whole warp's worth.
constexpr size_t overread_bytes = warp_size * sizeof(Candidate);
constexpr size_t bytes_beside_halo = overread_bytes + block_threads * sizeof(uint4);
static_assert(bytes_beside_halo <= build_bytes_beside_halo);

/// This many warps' worth of candidates are tested between two checks for room. That covers a row of water.
constexpr int rounds = 3;

/// Collects a list in shared memory, from which each lane copies one chunk to global memory.
class WarpWriter {
 public:
  __device__ WarpWriter(uint4* chunks, ListChunk<uint16_t>* list, int32_t stride, int32_t room)
      : chunks_(chunks), list_(list), stride_(stride), room_(room) {}

  __device__ void add(bool is_neighbor, int32_t slot) {
    const unsigned hits = __ballot_sync(whole_warp, is_neighbor);
    if (is_neighbor) entry(pending_ + __popc(hits & lower_lanes_)) = static_cast<uint16_t>(slot);
    pending_ += __popc(hits);
  }

  __device__ void make_room() {
    if (pending_ > (warp_size - 1) * chunk_entries - rounds * warp_size) write_whole_chunks();
  }

  __device__ int32_t finish() {
    const int32_t count = written_ * chunk_entries + pending_;
    const int32_t padding = -count & (chunk_entries - 1);
    if (lane_ < padding) entry(pending_ + lane_) = 0;
    pending_ += padding;
    write_whole_chunks();
    return count;
  }

 private:
  __device__ uint16_t& entry(int32_t index) const { return reinterpret_cast<uint16_t*>(chunks_)[index]; }

  __device__ void write_whole_chunks() {
    const int32_t whole = static_cast<uint32_t>(pending_) / chunk_entries;
    __syncwarp();
    const uint4 chunk = chunks_[lane_];
    __syncwarp();
    if (lane_ == whole) chunks_[0] = chunk;
    if (lane_ < whole && written_ + lane_ < room_)
      *reinterpret_cast<uint4*>(list_ + (written_ + lane_) * stride_) = chunk;
    __syncwarp();
    written_ += whole;
    pending_ -= whole * chunk_entries;
  }

  uint4* chunks_;
  ListChunk<uint16_t>* list_;
  int32_t stride_, room_;
  int32_t written_ = 0;  ///< In chunks, as is the room.
  int32_t pending_ = 0;
  int32_t lane_ = threadIdx.x % warp_size;
  unsigned lower_lanes_ = (1U << lane_) - 1;
};

/// Visits the rows of ListBuild::for_each_row(), but the lanes fetch their bounds all at once.
template <class Visit>
__device__ __forceinline__ void for_each_row(const TileShape& shape, const Tile& tile, int32_t home,
                                             Visit visit) {
  const Vec3i reach = shape.reach;
  const int32_t width = 2 * reach.y + 1;
  const int32_t rows = width * (2 * reach.z + 1);
  for (int32_t first = 0; first < rows; first += warp_size) {
    const int32_t row = min(first + static_cast<int32_t>(threadIdx.x % warp_size), rows - 1);
    const int32_t middle = home + shape.halo_index({0, row % width - reach.y, row / width - reach.z});
    const int32_t begin = tile.staged_at(middle - reach.x);
    const int32_t end = tile.staged_at(middle + reach.x + 1);
#pragma unroll 1
    for (int32_t lane = 0, lanes = min(rows - first, warp_size); lane < lanes; ++lane)
      visit(__shfl_sync(whole_warp, begin, lane), __shfl_sync(whole_warp, end, lane));
  }
}

__global__ void __launch_bounds__(block_threads, resident_builds)
    build_dense_tile(AbortFlag abort_flag, const __grid_constant__ ListBuild build) {
  const TileTables& tables = build.tables;
  if (is_aborted_once_due(abort_flag) || static_cast<int32_t>(blockIdx.x) >= tables.census->tiles) return;
  const Tile tile = tables.tile(blockIdx.x);
  if (!build.stale.has(tile.replica)) return;
  const Candidate* candidates = stage_candidates<uint16_t>(build, tile);
  const float radius2 = squared_radius(build, tile);
  // The shuffle tells the compiler that the lanes agree.
  const int32_t warp = __shfl_sync(whole_warp, threadIdx.x / warp_size, 0);
  const int32_t lane = threadIdx.x % warp_size;
  uint4* chunks = shared_words + (staging_bytes(tables, sizeof(Candidate)) + overread_bytes) / sizeof(uint4) +
                  warp * warp_size;
  for (int32_t local = blockIdx.y * block_warps + warp; local < tile.owned;
       local += gridDim.y * block_warps) {
    const int32_t i = tile.first + local;
    const int32_t home = tables.shape.home_cell(tables.keys[i]);
    const int32_t self = tile.staged_at(home) + i - tile.cells[home].first;
    const Sphere sphere(candidates[self], radius2);
    WarpWriter writer(chunks, tables.chunks<uint16_t>() + tile.chunk_at(local, 0), tile.owned,
                      tables.chunks_per_particle(tile));
    for_each_row(tables.shape, tile, home, [&](int32_t begin, int32_t end) {
#pragma unroll 1
      for (; begin < end; begin += rounds * warp_size) {
        writer.make_room();
#pragma unroll
        for (int32_t skipped = 0; skipped < rounds * warp_size; skipped += warp_size) {
          if (skipped > 0 && skipped >= end - begin) break;
          const int32_t slot = begin + lane + skipped;
          const bool is_near = sphere.excess((candidates + begin + lane)[skipped]) < 0;
          writer.add(is_near & (slot < end) & (slot != self), slot);
        }
      }
    });
    const int32_t count = writer.finish();
    if (lane == 0) build.record_count(abort_flag, i, count);
  }
}

}  // namespace

void build_dense_lists(const Queue& queue, AbortFlag abort_flag, const ListBuild& build) {
  const size_t bytes = staging_bytes(build.tables, sizeof(Candidate)) + bytes_beside_halo;
  const int32_t tiles = build.tables.capacity.tiles;
  // If the card has room, several blocks share each tile.
  const int32_t blocks_per_tile = std::clamp(resident_builds * queue.multiprocessors * 17 / 16 / tiles, 1, 4);
  launch(queue, "building neighbour lists", build_dense_tile,
         {dim3(tiles, blocks_per_tile), block_threads, bytes, true}, abort_flag, build);
}

}  // namespace mote::gpu
