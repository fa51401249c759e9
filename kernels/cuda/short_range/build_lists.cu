// One thread finds the neighbours of one particle, in two stages that each keep a warp in step. First it
// tests the candidates row by row into bit masks; the lanes of a cell read the same packed positions, which
// shared memory broadcasts. Then it turns the masks into entries, eight for every 16-byte store.
#include "kernels/cuda/runtime/launch.cuh"
#include "kernels/cuda/short_range/candidates.cuh"

namespace mote::gpu {
namespace {

constexpr int32_t mask_bits = 32;
constexpr int32_t unrolled = staging_overread;

/// The mask says which of 32 consecutive staged positions are neighbours. Its top bit stands for the one at
/// `first`.
struct alignas(8) Hits {
  uint32_t mask;
  int32_t first;
};

template <class Entry>
class ListWriter {
 public:
  /// The queue is longer than a chunk, so that writing the whole chunks always makes room.
  static constexpr int32_t queue_length = build_bytes_per_thread / sizeof(Hits);
  static_assert(queue_length > chunk_entries);

  /// The block's queues are interleaved in shared memory, and `queue` is this thread's first slot.
  __device__ ListWriter(Hits* queue, ListChunk<Entry>* list, int32_t stride, int32_t room)
      : first_(queue), head_(queue), tail_(queue), next_chunk_(list), stride_(stride), room_(room) {}

  __device__ void add(Hits hits) {
    if (hits.mask == 0) return;
    *take(tail_) = hits;
    count_ += __popc(hits.mask);
    if (tail_ == head_) write_whole_chunks();
  }

  __device__ void write_whole_chunks() {
    while (count_ - written_ >= chunk_entries) write_chunk<false>();
  }

  __device__ int32_t finish() {
    write_whole_chunks();
    if (count_ > written_) write_chunk<true>();
    return count_;
  }

 private:
  __device__ Hits* take(Hits*& cursor) const {
    Hits* slot = cursor;
    cursor = slot == first_ + (queue_length - 1) * blockDim.x ? first_ : slot + blockDim.x;
    return slot;
  }

  template <bool Partial>
  __device__ void write_chunk() {
    ListChunk<Entry> chunk{};
#pragma unroll
    for (int k = 0; k < chunk_entries; ++k) {
      if (Partial && written_ + k >= count_) break;
      if (current_.mask == 0) current_ = *take(head_);
      const int skipped = __clz(current_.mask);
      current_.mask ^= 0x80000000 >> skipped;
      chunk.entries[k] = static_cast<Entry>(current_.first + skipped);
    }
    if (written_ < room_) *next_chunk_ = chunk;
    next_chunk_ += stride_;
    written_ += chunk_entries;
  }

  Hits *first_, *head_, *tail_;
  ListChunk<Entry>* next_chunk_;
  int32_t stride_;
  int32_t room_;
  Hits current_{};

  int32_t count_ = 0, written_ = 0;
};

/// Shifts the sign bit of each test into the mask.
__device__ __forceinline__ uint32_t test_candidates(const Candidate* candidates, int32_t count,
                                                    Sphere sphere) {
  uint32_t mask = 0;
  int32_t tested = 0;
  for (; tested < count; tested += unrolled) {
#pragma unroll
    for (int32_t k = 0; k < unrolled; ++k)
      mask = __funnelshift_l(__float_as_uint(sphere.excess(candidates[tested + k])), mask, 1);
  }
  return mask >> (tested - count) << (mask_bits - count);
}

/// A piece is one block's part of a tile: every second run of as many particles as the block has threads.
struct Piece {
  int32_t tile, first_local;
};
constexpr int piece_threads = 256;

struct Pieces {
  int32_t* count = nullptr;  ///< Null if each block takes a whole tile.
  Piece* list = nullptr;
};

/// Few replicas are stale at once. Listing their pieces, full ones first, keeps the working blocks from
/// waiting behind thousands that have nothing to do. The order changes no result.
__global__ void __launch_bounds__(1024)
    list_pieces(AbortFlag abort_flag, const __grid_constant__ ListBuild build, Pieces pieces,
                int32_t threads) {
  __shared__ int32_t count;
  if (is_aborted_once_due(abort_flag)) return;
  if (threadIdx.x == 0) count = 0;
  const TileTables& tables = build.tables;
  for (const bool wants_full : {true, false}) {
    __syncthreads();
    for (int32_t tile = threadIdx.x; tile < tables.census->tiles; tile += blockDim.x) {
      const int32_t first = tables.tile_first[tile];
      if (!build.stale.has(first / tables.per_replica)) continue;
      for (const int32_t first_local : {0, threads}) {
        const int32_t left = tables.tile_first[tile + 1] - first - first_local;
        if (left > 0 && (2 * left > threads) == wants_full)
          pieces.list[atomicAdd(&count, 1)] = {tile, first_local};
      }
    }
  }
  __syncthreads();
  if (threadIdx.x == 0) *pieces.count = count;
}

template <class Entry>
__global__ void __launch_bounds__(max_tile_threads, 3)
    build_tile(AbortFlag abort_flag, const __grid_constant__ ListBuild build, Pieces pieces) {
  const TileTables& tables = build.tables;
  const auto block = static_cast<int32_t>(blockIdx.x);
  const bool is_whole = pieces.count == nullptr;
  if (is_aborted_once_due(abort_flag) || block >= (is_whole ? tables.census->tiles : *pieces.count)) return;
  const Piece piece = is_whole ? Piece{block, 0} : pieces.list[block];
  const Tile tile = tables.tile(piece.tile);
  if (!build.stale.has(tile.replica)) return;
  const Candidate* candidates = stage_candidates<Entry>(build, tile);
  const float radius2 = squared_radius(build, tile);
  const int32_t room = tables.chunks_per_particle(tile) * chunk_entries;
  auto* queue =
      reinterpret_cast<Hits*>(shared_words + staging_bytes(tables, sizeof(Candidate)) / sizeof(uint4)) +
      threadIdx.x;
  for (int32_t local = piece.first_local + threadIdx.x; local < tile.owned;
       local += (is_whole ? 1 : 2) * blockDim.x) {
    const int32_t i = tile.first + local;
    const int32_t home = tables.shape.home_cell(tables.keys[i]);
    const int32_t self = tile.staged_at(home) + i - tile.cells[home].first;
    const Sphere sphere(candidates[self], radius2);
    ListWriter<Entry> writer(queue, tables.chunks<Entry>() + tile.chunk_at(local, 0), tile.owned, room);
    int32_t rows = 0;
    build.for_each_row(tile, home, [&](int32_t begin, int32_t end) {
      for (int32_t first = begin; first < end; first += mask_bits) {
        uint32_t mask = test_candidates(candidates + first, min(mask_bits, end - first), sphere);
        if (static_cast<uint32_t>(self - first) < mask_bits) mask &= ~(0x80000000 >> (self - first));
        writer.add({mask, first});
      }
      // The lanes of a warp empty their queues together here, before any one of them has to do so alone.
      if (++rows % 3 == 0) writer.write_whole_chunks();
    });
    build.record_count(abort_flag, i, writer.finish());
  }
}

}  // namespace

void build_lists(const Queue& queue, AbortFlag abort_flag, const ListBuild& build) {
  const TileTables& tables = build.tables;
  if (tables.is_small || (tables.is_dense && !tables.wide))
    return build_dense_lists(queue, abort_flag, build);
  const bool in_pieces = tables.boxes.size() > 1 && !tables.wide;
  const size_t staging = staging_bytes(tables, sizeof(Candidate));
  const auto with_room = static_cast<int>((queue.shared_bytes - build_fixed_bytes - staging) /
                                          build_bytes_per_thread / warp_size * warp_size);
  const int threads =
      std::min({tile_threads(tables), in_pieces ? piece_threads : max_tile_threads, with_room});
  const unsigned blocks = tables.capacity.tiles * (in_pieces ? 2 : 1);
  Pieces pieces;
  if (in_pieces) {
    queue.scratch->reserve((blocks + 1) * sizeof(Piece));
    pieces = {reinterpret_cast<int32_t*>(queue.scratch->data()),
              reinterpret_cast<Piece*>(queue.scratch->data()) + 1};
    launch(queue, "building neighbour lists", list_pieces, {1, 1024, 0, true}, abort_flag, build, pieces,
           threads);
  }
  const auto kernel = tables.wide ? build_tile<uint32_t> : build_tile<uint16_t>;
  launch(queue, "building neighbour lists", kernel,
         {blocks, threads, staging + threads * build_bytes_per_thread, true}, abort_flag, build, pieces);
}

}  // namespace mote::gpu
