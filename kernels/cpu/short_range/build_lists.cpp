#include <bit>
#include <vector>

#include "kernels/cpu/runtime/hot_loops.hpp"
#include "kernels/cpu/runtime/parallel.hpp"
#include "kernels/cpu/short_range/staging.hpp"

namespace mote::cpu {
namespace {

/// Candidates are tested this many at a time, into the bits of one word.
constexpr int32_t candidates_at_once = 32;

/// Holds one thread's copy of a halo, with one array per axis, and the list that it is collecting.
class Search {
 public:
  explicit Search(int32_t capacity)
      : x_(capacity + candidates_at_once),
        y_(capacity + candidates_at_once),
        z_(capacity + candidates_at_once),
        found_(capacity + candidates_at_once) {}

  void store(int32_t slot, const QuantizedPosition& packed) {
    x_[slot] = packed.at.x;
    y_[slot] = packed.at.y;
    z_[slot] = packed.at.z;
  }

  /// The differences are exact, so what is listed does not depend on the tile.
  std::span<const int32_t> neighbors(const ListBuild& build, const Tile& tile, int32_t i, float radius2) {
    const int32_t home = build.tables.shape.home_cell(build.tables.keys[i]);
    const int32_t self = tile.staged_at(home) + i - tile.cells[home].first;
    const QuantizedPosition own = build.reference[i];
    int32_t* next = found_.data();
    build.for_each_row(tile, home, [&](int32_t begin, int32_t end) {
      for (int32_t base = begin; base < end; base += candidates_at_once) {
        uint32_t hits = within(own, base, radius2);
        if (end - base < candidates_at_once) hits &= (1U << (end - base)) - 1;
        if (self >= base && self < base + candidates_at_once) hits &= ~(1U << (self - base));
        // Writing four at a time, past the end if need be, leaves fewer branches to mispredict.
        int32_t* const last = next + std::popcount(hits);
        for (; next < last; next += 4) {
          for (int k = 0; k < 4; ++k, hits &= hits - 1) next[k] = base + std::countr_zero(hits);
        }
        next = last;
      }
    });
    return {found_.data(), next};
  }

 private:
  uint32_t within(const QuantizedPosition& own, int32_t base, float radius2) const {
    const uint32_t* x = &x_[base];
    const uint32_t* y = &y_[base];
    const uint32_t* z = &z_[base];
    const Vec3<uint32_t> at = own.at;
    uint32_t hits = 0;
#pragma GCC unroll 1
    for (int32_t k = 0; k < candidates_at_once; ++k) {
      const Vec3f d = (Vec3<uint32_t>{x[k], y[k], z[k]} - at).as<int32_t>().as<float>();
      hits |= static_cast<uint32_t>(norm2(d) < radius2) << k;
    }
    return hits;
  }

  std::vector<uint32_t> x_, y_, z_;
  std::vector<int32_t> found_;
};

template <class Entry>
void build_tile(AbortFlag abort_flag, const ListBuild& build, const Tile& tile, Search& search) {
  if (!build.stale.has(tile.replica)) return;
  const TileTables& tables = build.tables;
  stage_halo(tables, tile, build.reference,
             [&](int32_t slot, const auto& packed) { search.store(slot, packed); });
  constexpr double rounding_margin = 1 + 0x1p-20;
  const auto radius2 = static_cast<float>(
      square(build.radius * tables.grids[tile.replica].quanta_per_length) * rounding_margin);
  const int32_t room = tables.chunks_per_particle(tile);
  for (int32_t local = 0; local < tile.owned; ++local) {
    const std::span<const int32_t> found = search.neighbors(build, tile, tile.first + local, radius2);
    const auto count = static_cast<int32_t>(found.size());
    build.record_count(abort_flag, tile.first + local, count);
    for (int32_t chunk = 0; chunk < std::min(room, divide_up(count, chunk_entries)); ++chunk) {
      auto& entries = tables.chunks<Entry>()[tile.chunk_at(local, chunk)].entries;
      for (int32_t k = 0; k < chunk_entries; ++k) {
        const int32_t entry = chunk * chunk_entries + k;
        entries[k] = static_cast<Entry>(entry < count ? found[entry] : 0);
      }
    }
  }
}

}  // namespace

void build_lists(int threads, AbortFlag abort_flag, const ListBuild& build) {
  const TileTables& tables = build.tables;
  std::vector<Search> searches(threads, Search(tables.capacity.staged_per_tile));
  run_tasks(threads, tables.census->tiles, [&](int32_t index, int thread) {
    if (tables.wide) {
      build_tile<uint32_t>(abort_flag, build, tables.tile(index), searches[thread]);
    } else {
      build_tile<uint16_t>(abort_flag, build, tables.tile(index), searches[thread]);
    }
  });
}

}  // namespace mote::cpu
