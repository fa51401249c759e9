// This sweep is for a system too small to fill the card, whose step is one chain of waits for memory. Four
// lanes share each list. All that only a list build changes is read while the launch before is still running,
// and all else is asked for at once after it.
#pragma once

#include "kernels/cuda/short_range/tile_sweep.cuh"

namespace mote::gpu {

constexpr int small_sweep_lanes = 4;

/// Holds what one thread needs to stage its part of a halo cell.
struct CellCopy {
  HaloCell cell;
  int32_t begin = 0, end = 0;

  __device__ CellCopy(const TileTables& tables, const Tile& tile, int32_t index) {
    if (index >= tables.shape.halo_cells()) return;
    cell = tile.cells[index];
    begin = tile.staged_at(index);
    end = tile.staged_at(index + 1);
  }

  __device__ void stage(QuantizedPosition* staged, const QuantizedPosition* packed_positions, int32_t lane,
                        int32_t lanes, const Box& box, const CellGrid& grid) const {
    constexpr int together = 6;
    for (int32_t first = lane; first < end - begin; first += together * lanes) {
      QuantizedPosition loaded[together];
#pragma unroll
      for (int k = 0; k < together; ++k)
        loaded[k] = load_position(packed_positions + cell.first + min(first + k * lanes, end - begin - 1));
      const Vec3<uint32_t> shift = QuantizedPosition::shift(cell.image.as<int32_t>(), box, grid);
#pragma unroll
      for (int k = 0; k < together; ++k) {
        if (first + k * lanes < end - begin)
          staged[begin + first + k * lanes] = {loaded[k].at + shift, loaded[k].type};
      }
    }
  }
};

/// Holds the next few of one lane's chunks.
class ChunkQueue {
 public:
  static constexpr int32_t round = small_sweep_lanes * chunk_entries;

  __device__ ChunkQueue(const TileTables& tables, const Tile& tile, int32_t local, int32_t part)
      : next_(tables.chunks<uint16_t>() + tile.chunk_at(local, part)),
        stride_(small_sweep_lanes * tile.owned),
        left_(local < tile.owned ? tables.neighbor_counts[tile.first + local] - part * chunk_entries : 0) {
#pragma unroll
    for (int k = 0; k < length; ++k) load(k);
  }

  /// Returns how many entries there are from the front chunk's first to the list's end.
  __device__ int32_t left() const { return left_; }
  __device__ const LoadedChunk<uint16_t>& front() const { return chunks_[0]; }

  __device__ void pop() {
#pragma unroll
    for (int k = 1; k < length; ++k) chunks_[k - 1] = chunks_[k];
    left_ -= round;
    load(length - 1);
  }

 private:
  static constexpr int length = 3;

  __device__ void load(int place) {
    chunks_[place] = {};
    if (left_ > place * round) chunks_[place].parts[0] = *reinterpret_cast<const uint4*>(next_);
    next_ += stride_;
  }

  const ListChunk<uint16_t>* next_;
  int32_t stride_, left_;
  LoadedChunk<uint16_t> chunks_[length];
};

/// Brings a word into this multiprocessor's own cache, which a prefetch does not, and waits for nothing.
__device__ __forceinline__ void draw_near([[maybe_unused]] const void* address,
                                          [[maybe_unused]] void* spare_shared) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(
                   static_cast<unsigned>(__cvta_generic_to_shared(spare_shared))),
               "l"(address));
#endif
}

/// The lanes of a list each take a share of what its particle's step will read.
template <class Pass>
__device__ __forceinline__ void draw_state_near(const Pass& pass, int32_t i, int32_t part,
                                                void* spare_shared) {
  const ParticleView& particles = pass.output.particles;
  if (part < 3) {
    draw_near(particles.position.data + part * particles.position.stride + i, spare_shared);
    draw_near(particles.velocity.data + part * particles.velocity.stride + i, spare_shared);
  } else {
    draw_near(&particles.mass[i], spare_shared);
    if (pass.opens_next_step) draw_near(&pass.next_step.lists.reference[i], spare_shared);
  }
}

/// The shared memory has a spare word for each thread, after the halo.
template <class Pass, bool Mixture, bool WithEnergyVirial>
__global__ void __launch_bounds__(max_tile_threads, 2)
    sweep_small_tile(AbortFlag abort_flag, const __grid_constant__ Pass pass) {
  const TileTables& tables = pass.tables;
  // A build that halted has left no tables to read. But the launch before may be about to clear the flag.
  if (may_be_aborted(abort_flag) && is_aborted_once_due(abort_flag)) return;
  if (!tables.sweeps(blockIdx.x)) return wait_until_due();
  const Tile tile = tables.tile(blockIdx.x);
  const int32_t lanes_per_cell = max(1, static_cast<int32_t>(blockDim.x) / tables.shape.halo_cells());
  const int32_t cells_at_once = divide_up<int32_t>(blockDim.x, lanes_per_cell);
  int32_t cell = threadIdx.x / lanes_per_cell;
  CellCopy copy(tables, tile, cell);
  constexpr int per_warp = warp_size / small_sweep_lanes;
  const int32_t in_warp = threadIdx.x % per_warp;
  const int32_t part = threadIdx.x % warp_size / per_warp;
  int32_t local = threadIdx.x / warp_size * per_warp + in_warp;
  ChunkQueue list(tables, tile, local, part);

  const bool is_aborted = is_aborted_once_due(abort_flag);
  auto* const staged = reinterpret_cast<QuantizedPosition*>(shared_words);
  const CellGrid& grid = tables.grids[tile.replica];
  const float unit = QuantizedPosition::unit(grid);
  const auto index = [&] { return tile.first + min(local, tile.owned - 1); };
  QuantizedPosition own = pass.packed_positions[index()];
  if constexpr (Pass::gives_forces)
    draw_state_near(
        pass, index(), part,
        reinterpret_cast<uint32_t*>(shared_words + staging_bytes(tables, sizeof(own)) / sizeof(uint4)) +
            threadIdx.x);
  while (true) {
    copy.stage(staged, pass.packed_positions.data(), threadIdx.x % lanes_per_cell, lanes_per_cell,
               tables.boxes[tile.replica], grid);
    if ((cell += cells_at_once) >= tables.shape.halo_cells()) break;
    copy = {tables, tile, cell};
  }
  finish_copies();
  if (is_aborted) return;
  __syncthreads();

  while (local - in_warp < tile.owned) {
    typename Pass::Sum sum{};
    for (; __any_sync(whole_warp, list.left() > 0); list.pop()) {
      typename Pass::Sum of_chunk{};
      add_chunk<Mixture, WithEnergyVirial>(pass, of_chunk, list.front(), list.left(), index(), own, staged,
                                           unit);
      update_values<float>(sum, of_chunk, [&](float total, float own_part) {
#pragma unroll
        for (int lane = 0; lane < small_sweep_lanes; ++lane)
          total += __shfl_sync(whole_warp, own_part, lane * per_warp + in_warp);
        return total;
      });
    }
    if (part == 0 && local < tile.owned)
      pass.template deliver<WithEnergyVirial>(index(), tile.replica, sum, unit);
    local += blockDim.x / small_sweep_lanes;
    list = {tables, tile, local, part};
    own = pass.packed_positions[index()];
  }
}

}  // namespace mote::gpu
