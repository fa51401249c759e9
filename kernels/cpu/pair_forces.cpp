#include <vector>

#include "kernels/cpu/hot_loops.hpp"
#include "kernels/cpu/lanes.hpp"
#include "kernels/cpu/parallel.hpp"
#include "kernels/cpu/staging.hpp"
#include "kernels/ops/pair_pass.hpp"

namespace mote::cpu {
namespace {

static_assert(lanes == chunk_entries);

/// Each lane sums one entry of every chunk of a particle's list.
template <class Real, bool Tallied>
class LaneSums {
 public:
  void add(int lane, Vec3<Real> d, PairResult<Real> pair) {
    force_.store(lane, scale_add(pair.force_over_r, d, force_.load(lane)));
    if constexpr (Tallied) {
      Tally<Real> tally{energy_[lane] + pair.energy, diagonal_.load(lane), off_diagonal_.load(lane)};
      tally.add_virial(d, d * pair.force_over_r);
      energy_[lane] = tally.energy;
      diagonal_.store(lane, tally.diagonal);
      off_diagonal_.store(lane, tally.off_diagonal);
    }
  }

  PairSum<Real> total() const {
    return {force_.sum(), {lane_sum(energy_), diagonal_.sum(), off_diagonal_.sum()}};
  }

 private:
  Vec3Lanes<Real> force_;
  Lanes<Real> energy_{};
  Vec3Lanes<Real> diagonal_, off_diagonal_;
};

template <class Entry, bool Mixture, bool Tallied, class Pass, class SiteType>
void tile_forces(const Pass& pass, const Tile& tile, SiteType* staged) {
  using Real = typename Pass::Real;
  const TileTables& tables = pass.tables;
  stage_halo(tables, tile, pass.sites, [&](int32_t slot, const SiteType& site) { staged[slot] = site; });
  const Real unit = SiteType::unit(tables.grids[tile.replica]);
  const auto only = pass.only_coefficients;
  for (int32_t local = 0; local < tile.owned; ++local) {
    const int32_t i = tile.first + local;
    const SiteType own = pass.sites[i];
    const auto* row = pass.coefficients.data() + own.type * pass.types;
    LaneSums<Real, Tallied> sums;
    const ListChunk<Entry>* chunk = tables.chunks<Entry>() + tile.chunk_at(local, 0);
    for (int32_t left = tables.neighbor_counts[i]; left > 0; left -= lanes, chunk += tile.owned) {
      // The chunks of one list lie too far apart for the hardware to foresee.
      constexpr int chunks_per_cache_line = 4;
      __builtin_prefetch(chunk + 2 * chunks_per_cache_line);
      RecordLanes<SiteType, decltype(own.at.x)> others;
      others.gather([&](int lane) { return staged + chunk->entries[lane]; });
      RecordLanes<typename Pass::Coefficients, Real> pairs;
      if constexpr (Mixture) pairs.gather([&](int lane) { return row + staged[chunk->entries[lane]].type; });
#pragma GCC unroll 1
      for (int lane = 0; lane < lanes; ++lane) {
        const Vec3<Real> d = own.separation(others.load(lane));
        sums.add(lane, d,
                 Pass::interact(Mixture ? pairs.load(lane) : only, norm2(d) * (unit * unit), lane < left));
      }
    }
    pass.template deliver<Tallied>(i, tile.replica, sums.total(), unit);
  }
}

template <class Entry, bool Mixture, class Pass>
void all_tiles(int threads, const Pass& pass) {
  const size_t room = pass.tables.capacity.staged_per_tile;
  std::vector<Site<typename Pass::Real>> staged(room * threads);
  run_tasks(threads, pass.tables.census->tiles, [&](int32_t index, int thread) {
    if (pass.tallies.empty()) {
      tile_forces<Entry, Mixture, false>(pass, pass.tables.tile(index), &staged[room * thread]);
    } else {
      tile_forces<Entry, Mixture, true>(pass, pass.tables.tile(index), &staged[room * thread]);
    }
  });
}

}  // namespace

void pair_forces(int threads, const AnyPairPass& pass) {
  std::visit(
      [&](const auto& typed) {
        if (typed.tables.wide) {
          all_tiles<uint32_t, true>(threads, typed);
        } else if (typed.types > 1) {
          all_tiles<uint16_t, true>(threads, typed);
        } else {
          all_tiles<uint16_t, false>(threads, typed);
        }
      },
      pass);
}

}  // namespace mote::cpu
