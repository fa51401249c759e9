// One block takes one tile, and first copies the packed positions of its halo into shared memory.
#pragma once

#include "kernels/cuda/runtime/dependent_launch.cuh"
#include "kernels/cuda/runtime/limits.cuh"
#include "kernels/neighbors/tiles.hpp"

namespace mote::gpu {

/// Returns enough threads, in whole warps, to cover a well-filled tile in as few equal rounds as possible.
inline int tile_threads(const TileTables& tables, int lanes_per_particle = 1) {
  // Dense matter varies less than a gas would.
  const double spread = (tables.is_dense ? 1.5 : 3) * std::sqrt(static_cast<double>(tables.usual_owned));
  const int32_t owned =
      std::max((tables.usual_owned + static_cast<int32_t>(spread)) * lanes_per_particle, 2 * warp_size);
  const int32_t rounds = divide_up(owned, max_tile_threads);
  return divide_up(owned, rounds * warp_size) * warp_size;
}

__host__ __device__ inline size_t staging_bytes(const TileTables& tables, size_t position_bytes) {
  return tables.wide ? 0 : position_bytes * (tables.capacity.staged_per_tile + staging_overread);
}

/// Returns a mask of the lowest `count` lanes, or of all.
__device__ __forceinline__ unsigned first_lanes(int32_t count) {
  return count >= warp_size ? whole_warp : (1U << count) - 1;
}

extern __shared__ uint4 shared_words[];

template <class Entry>
constexpr bool is_wide = sizeof(Entry) == sizeof(uint32_t);

// The toolkit has these two, but in headers that NVRTC lacks.
__device__ __forceinline__ void begin_copy(uint4* shared, const uint4* global) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                   static_cast<unsigned>(__cvta_generic_to_shared(shared))),
               "l"(global)
               : "memory");
#else
  *shared = *global;
#endif
}

__device__ __forceinline__ void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// Returns the staged packed positions, each shifted to its image. All threads of the block must call it.
template <class Entry, class PackedType>
__device__ __forceinline__ PackedType* stage_halo(const TileTables& tables, const Tile& tile,
                                                  const PackedType* packed_positions) {
  PackedType* staged = is_wide<Entry> ? static_cast<PackedType*>(tables.wide_staging) + tile.staged_offset
                                      : reinterpret_cast<PackedType*>(shared_words);
  // Cells hold anything from one particle to hundreds, so a few lanes share each.
  constexpr int lanes_per_cell = 4;
  const int32_t lane = threadIdx.x % lanes_per_cell;
  const auto for_own_cells = [&](auto visit) {
    for (int32_t cell = threadIdx.x / lanes_per_cell; cell < tables.shape.halo_cells();
         cell += blockDim.x / lanes_per_cell) {
      visit(tile.cells[cell], tile.staged_at(cell), tile.staged_at(cell + 1));
    }
  };

  bool has_images = false;
  for_own_cells([&](HaloCell cell, int32_t begin, int32_t end) {
    has_images |= cell.image != Vec3<std::int8_t>{};
    const PackedType* source = packed_positions + cell.first + lane;
    for (int32_t slot = begin + lane; slot < end; slot += lanes_per_cell, source += lanes_per_cell) {
      if constexpr (is_wide<Entry>) {
        staged[slot] = *source;
      } else {
        for (size_t part = 0; part < sizeof(PackedType) / sizeof(uint4); ++part) {
          begin_copy(reinterpret_cast<uint4*>(staged + slot) + part,
                     reinterpret_cast<const uint4*>(source) + part);
        }
      }
    }
  });
  finish_copies();

  // Each thread shifts the packed positions that it copied itself, so no barrier is needed in between.
  if (has_images) {
    for_own_cells([&](HaloCell cell, int32_t begin, int32_t end) {
      if (cell.image == Vec3<std::int8_t>{}) return;
      const auto shift =
          PackedType::shift(cell.image.as<int32_t>(), tables.boxes[tile.replica], tables.grids[tile.replica]);
      for (int32_t slot = begin + lane; slot < end; slot += lanes_per_cell) {
        PackedType packed = staged[slot];
        packed.at += shift;
        staged[slot] = packed;
      }
    });
  }
  __syncthreads();
  return staged;
}

}  // namespace mote::gpu
