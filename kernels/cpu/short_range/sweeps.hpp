// Compiles the passes of a sweeps.inc for the CPU. A pass may overload sum_list() with a vectorised loop.
#pragma once

#include <vector>

#include "kernels/core/launch.hpp"
#include "kernels/cpu/runtime/parallel.hpp"
#include "kernels/cpu/short_range/own_list.hpp"
#include "kernels/cpu/short_range/staging.hpp"
#include "kernels/pair/loop_choice.hpp"

namespace mote::cpu {

template <bool Mixture, bool WithEnergyVirial, class Pass, class Entry, class Real>
auto sum_list(const Pass& pass, const OwnList<Entry, Real>& list, std::vector<Real>& /*scratch*/) {
  typename Pass::Sum sum{};
  for (int32_t k = 0; k < list.count; ++k) pass.template add<Mixture, WithEnergyVirial>(sum, list[k]);
  return sum;
}

/// Only some vectorised loops gain from a version for a single type.
template <class Pass>
constexpr bool gains_from_one_type = false;

template <class Entry, bool Mixture, bool WithEnergyVirial, class Pass>
void sweep_tiles(int threads, const Pass& pass) {
  using Real = typename Pass::Real;
  const TileTables& tables = pass.tables;
  const size_t room = tables.capacity.staged_per_tile;
  std::vector<PackedPosition<Real>> staging(room * threads);
  std::vector<std::vector<Real>> scratch(threads);
  run_tasks(threads, tables.census->tiles, [&](int32_t index, int thread) {
    if (!tables.sweeps(index)) return;
    const Tile tile = tables.tile(index);
    PackedPosition<Real>* staged = &staging[room * thread];
    stage_halo(tables, tile, pass.packed_positions,
               [&](int32_t slot, const PackedPosition<Real>& packed) { staged[slot] = packed; });
    const Real unit = PackedPosition<Real>::unit(tables.grids[tile.replica]);
    for (int32_t local = 0; local < tile.owned; ++local) {
      const int32_t i = tile.first + local;
      const OwnList<Entry, Real> list{i,
                                      tables.neighbor_counts[i],
                                      pass.packed_positions[i],
                                      unit,
                                      staged,
                                      tables.chunks<Entry>() + tile.chunk_at(local, 0),
                                      static_cast<size_t>(tile.owned)};
      pass.template deliver<WithEnergyVirial>(
          i, tile.replica, sum_list<Mixture, WithEnergyVirial>(pass, list, scratch[thread]), unit);
    }
  });
}

template <class Pass>
void sweep_with_loop(int threads, const Pass& pass) {
  with_loop_for(pass, [&](auto entry, auto mixture, auto with_energy_virial) {
    sweep_tiles<decltype(entry), !gains_from_one_type<Pass> || decltype(mixture)::value,
                decltype(with_energy_virial)::value>(threads, pass);
  });
}

}  // namespace mote::cpu

#define MOTE_SWEEP(...)                                   \
  template <>                                             \
  void cpu::sweep(int threads, const __VA_ARGS__& pass) { \
    sweep_with_loop(threads, pass);                       \
  }
