// This sweep is for a pass that copies some entries of each list. Every thread goes through its list at its
// own pace, so that a warp writes a whole row at once. Writing parts of sectors would make the cache read
// them first.
#pragma once

#include "kernels/cuda/short_range/tile_sweep.cuh"

namespace mote::gpu {

template <class Pass, class Entry>
__global__ void __launch_bounds__(max_tile_threads, resident_blocks<Pass>)
    sweep_in_rows(AbortFlag abort_flag, const __grid_constant__ Pass pass) {
  using Real = typename Pass::Real;
  const TileTables& tables = pass.tables;
  if (is_aborted_once_due<false>(abort_flag) || !tables.sweeps(blockIdx.x)) return;
  const Tile tile = tables.tile(blockIdx.x);
  const PackedPosition<Real>* staged = stage_halo<Entry>(tables, tile, pass.packed_positions.data());
  const Real unit = PackedPosition<Real>::unit(tables.grids[tile.replica]);

  for (int32_t local = threadIdx.x; local < tile.owned; local += blockDim.x) {
    const int32_t i = tile.first + local;
    const ListChunk<Entry>* next = tables.chunks<Entry>() + tile.chunk_at(local, 0);
    const PackedPosition<Real> own = pass.packed_positions[i];
    LoadedChunk<Entry> ahead{};
    ahead.load(next);
    LoadedChunk<Entry> chunk{};
    const auto entry_at = [&](int k, bool listed) -> ListEntry<Real> {
      const PackedPosition<Real> other = load_position(chunk.packed(k, staged));
      const Vec3<Real> d = own.separation(other);
      return {i, own, other, d, unit, norm2(d) * (unit * unit), listed};
    };
    int32_t left = tables.neighbor_counts[i];
    int32_t row = 0;
    for (uint32_t taken = 0;; ++row, taken &= taken - 1) {
      for (; taken == 0 && left > 0; left -= chunk_entries) {
        chunk = ahead;
        if (left > chunk_entries) ahead.load(next += tile.owned);
#pragma unroll
        for (int k = 0; k < chunk_entries; ++k) taken |= pass.takes(entry_at(k, k < left)) ? 1U << k : 0;
      }
      if (taken == 0) break;
      pass.write(row, entry_at(__ffs(taken) - 1, true));
    }
    pass.template deliver<false>(i, tile.replica, row, unit);
  }
}

}  // namespace mote::gpu
