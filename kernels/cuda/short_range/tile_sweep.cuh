// One thread, or four, sums the full list of one particle from the staged halo, so nothing is scattered and
// the order is fixed. The loop is bound by shared memory, which leaves the memory bus free for the
// integration that can follow in the same kernel.
#pragma once

#include "kernels/cuda/short_range/staging.cuh"
#include "kernels/pair/pair_pass.hpp"

namespace mote::gpu {

/// Holds a chunk as the words it is loaded in. Lists are read once a step, so their loads are streaming ones,
/// which do not displace packed positions from the cache.
template <class Entry>
struct LoadedChunk {
  static constexpr int loads = sizeof(ListChunk<Entry>) / sizeof(uint4);
  uint4 parts[loads];

  __device__ void load(const ListChunk<Entry>* chunk) {
    for (int part = 0; part < loads; ++part) {
      parts[part] = __ldcs(reinterpret_cast<const uint4*>(chunk) + part);
    }
  }

  template <class PackedType>
  __device__ const PackedType* packed(int k, const PackedType* staged) const {
    const int index = is_wide<Entry> ? k : k / 2;
    const uint4 part = index < 4 ? parts[0] : parts[loads - 1];
    const uint32_t word = index % 4 == 0   ? part.x
                          : index % 4 == 1 ? part.y
                          : index % 4 == 2 ? part.z
                                           : part.w;
    if constexpr (is_wide<Entry>) {
      return staged + word;
    } else {
      // A dot product picks one half of the word, scales it and adds the base, all in one instruction.
      const uint32_t weights = sizeof(PackedType) << k % 2 * 8;
      auto address = static_cast<uint32_t>(__cvta_generic_to_shared(staged));
      asm("dp2a.lo.u32.u32 %0, %1, %2, %0;" : "+r"(address) : "r"(word), "r"(weights));
      return static_cast<const PackedType*>(__cvta_shared_to_generic(address));
    }
  }
};

/// Takes one 16-byte load for each part of a packed position, even when the type goes unused.
template <class PackedType>
__device__ __forceinline__ PackedType load_position(const PackedType* packed) {
  uint4 parts[sizeof(PackedType) / sizeof(uint4)];
  for (size_t part = 0; part < sizeof(parts) / sizeof(uint4); ++part) {
    parts[part] = reinterpret_cast<const uint4*>(packed)[part];
  }
  PackedType result;
  memcpy(&result, parts, sizeof(result));
  return result;
}

__device__ __forceinline__ void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// These prefetch a particle's state, so that it is in the cache when the loop over its list ends.
__device__ __forceinline__ void prefetch_motion(const ParticleView& particles, int32_t i) {
  for (int axis = 0; axis < 3; ++axis)
    prefetch(particles.velocity.data + axis * particles.velocity.stride + i);
  prefetch(&particles.mass[i]);
}

template <class Real>
__device__ __forceinline__ void prefetch_state(const OpenStep<Real>& step, int32_t i) {
  for (int axis = 0; axis < 3; ++axis) {
    prefetch(step.particles.position.data + axis * step.particles.position.stride + i);
  }
  prefetch_motion(step.particles, i);
  prefetch(&step.lists.reference[i]);
}

/// Long lists are shared by several lanes, which take their chunks in turn. That keeps a small system's GPU
/// busy.
template <class Pass>
constexpr int lanes_per_list = requires {
  Pass::has_long_lists;
}
? 4 : 1;

/// A sum is an array of reals. This sets each to change(it, the same of `other`).
template <class Real, class Sum, class Change>
__device__ __forceinline__ void update_values(Sum& sum, const Sum& other, const Change& change) {
  Real values[2][sizeof(Sum) / sizeof(Real)];
  memcpy(values[0], &sum, sizeof(Sum));
  memcpy(values[1], &other, sizeof(Sum));
#pragma unroll
  for (size_t k = 0; k < sizeof(Sum) / sizeof(Real); ++k) values[0][k] = change(values[0][k], values[1][k]);
  memcpy(&sum, values[0], sizeof(Sum));
}

/// The lanes of one list lie evenly spaced in their warp.
template <int Lanes, class Real, class Sum>
__device__ __forceinline__ void sum_over_lanes(Sum& sum, int32_t lists_left) {
  constexpr int per_warp = warp_size / Lanes;
  const unsigned active = first_lanes(min(lists_left, per_warp)) * (whole_warp / ((1U << per_warp) - 1));
  update_values<Real>(sum, sum, [&](Real value, Real /*same*/) {
    for (int distance = per_warp; distance < warp_size; distance *= 2)
      value += __shfl_xor_sync(active, value, distance);
    return value;
  });
}

/// Such a pass sums each chunk by itself, and then adds the chunks in order. So it has the same bits whether
/// one lane takes a list or several do, and a small system has those of its copies.
template <class Pass>
constexpr bool sums_by_chunk = lanes_per_list<Pass> == 1 && std::is_same_v<typename Pass::Real, float>;

/// Adds the first `listed` entries of a chunk of particle i's list.
template <bool Mixture, bool WithEnergyVirial, int Place = any_place, class Pass, class Entry,
          class Real = typename Pass::Real>
__device__ __forceinline__ void add_chunk(const Pass& pass, typename Pass::Sum& sum,
                                          const LoadedChunk<Entry>& chunk, int32_t listed, int32_t i,
                                          const PackedPosition<Real>& own, const PackedPosition<Real>* staged,
                                          Real unit) {
  const auto entry_at = [&](int k) -> ListEntry<Real> {
    const PackedPosition<Real> other = load_position(chunk.packed(k, staged));
    const Vec3<Real> d = own.separation(other);
    return {i, own, other, d, unit, norm2(d) * (unit * unit), k < listed};
  };
  if constexpr (requires { Pass::has_places; } && std::is_same_v<Real, float> && !is_wide<Entry>) {
#pragma unroll(Place == any_place ? 1 : 2)
    for (int k = 0; k < chunk_entries; k += 4)
      pass.template add_four<Mixture, WithEnergyVirial, Place>(
          sum, {entry_at(k), entry_at(k | 1), entry_at(k | 2), entry_at(k | 3)});
  } else {
    constexpr int together = Pass::is_cheap && !is_wide<Entry> ? chunk_entries : 2;
#pragma unroll together
    for (int k = 0; k < chunk_entries; ++k) pass.template add<Mixture, WithEnergyVirial>(sum, entry_at(k));
  }
}

template <class Pass>
constexpr int resident_blocks = std::is_same_v<typename Pass::Real, float> ? 3 : 2;

template <class Pass, class Entry, bool Mixture, bool WithEnergyVirial, bool OnlyTrace = false,
          int Place = any_place>
__global__ void __launch_bounds__(max_tile_threads, resident_blocks<Pass>)
    sweep_tile(AbortFlag abort_flag, const __grid_constant__ Pass pass) {
  using Real = typename Pass::Real;
  const TileTables& tables = pass.tables;
  if (is_aborted_once_due(abort_flag) || !tables.sweeps(blockIdx.x)) return;
  const Tile tile = tables.tile(blockIdx.x);
  const PackedPosition<Real>* staged = stage_halo<Entry>(tables, tile, pass.packed_positions.data());
  const Real unit = PackedPosition<Real>::unit(tables.grids[tile.replica]);

  constexpr int lanes = lanes_per_list<Pass>;
  constexpr int per_warp = warp_size / lanes;
  const int32_t in_warp = threadIdx.x % per_warp;
  const int32_t part = lanes == 1 ? 0 : threadIdx.x % warp_size / per_warp;
  const int32_t stride = lanes * tile.owned;
  constexpr int32_t round = lanes * chunk_entries;

  for (int32_t local = lanes == 1 ? threadIdx.x : threadIdx.x / warp_size * per_warp + in_warp;
       local < tile.owned; local += blockDim.x / lanes) {
    const int32_t i = tile.first + local;
    const ListChunk<Entry>* next = tables.chunks<Entry>() + tile.chunk_at(local, part);
    LoadedChunk<Entry> ahead{};
    if (lanes == 1) ahead.load(next);
    int32_t left = tables.neighbor_counts[i] - part * chunk_entries;
    if (lanes > 1 && left > 0) ahead.load(next);
    if (left > 2 * round) {
      prefetch(next + stride);
      prefetch(next + 2 * stride);
    }
    if constexpr (Pass::gives_forces) {
      if (!WithEnergyVirial && pass.opens_next_step) {
        prefetch_state(pass.next_step, i);
      } else if (pass.output.stress.with_motion) {
        prefetch_motion(pass.output.particles, i);
      }
    }
    const PackedPosition<Real> own = pass.packed_positions[i];
    typename Pass::Sum sum{};
    const auto add = [&](const LoadedChunk<Entry>& chunk, int32_t listed) {
      typename Pass::Sum of_chunk{};
      add_chunk<Mixture, WithEnergyVirial, Place>(pass, sums_by_chunk<Pass> ? of_chunk : sum, chunk, listed,
                                                  i, own, staged, unit);
      if constexpr (sums_by_chunk<Pass>)
        update_values<Real>(sum, of_chunk, [](Real one, Real other) { return one + other; });
    };
    for (; left > round; left -= round) {
      const LoadedChunk<Entry> chunk = ahead;
      ahead.load(next += stride);
      if (left > 3 * round) prefetch(next + 2 * stride);
      // This barrier keeps the compiler from putting the load off until the end of this round.
      __syncwarp(__activemask());
      add(chunk, chunk_entries);
    }
    if (left > 0) add(ahead, left);
    if constexpr (OnlyTrace) {
      // Dropping the other sums lets the compiler take them out of the loop.
      typename Pass::Sum kept{};
      kept.force = sum.force;
      kept.trace = sum.trace;
      sum = kept;
    }
    if constexpr (lanes > 1) sum_over_lanes<lanes, Real>(sum, tile.owned - (local - in_warp));
    if (part == 0) pass.template deliver<WithEnergyVirial>(i, tile.replica, sum, unit);
  }
}

}  // namespace mote::gpu
