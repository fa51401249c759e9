// These operations derive the tile tables from sorted keys. Each writes sizes, and a scan between two of them
// turns those into offsets. One that finds a capacity too small sets the abort flag.
#pragma once

#include "kernels/neighbors/tiles.hpp"

namespace mote {

/// Flags each tile's first particle. It runs over every particle and one more, for the scan's total.
struct MarkTileStarts {
  TileTables tables;
  std::span<uint32_t> marks;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const auto& keys = tables.keys;
    const int level = tables.shape.level;
    marks[i] =
        i < tables.tiled && (i == 0 || i == tables.owned || keys[i] >> level != keys[i - 1] >> level) ? 1 : 0;
  }
};

/// Runs over every particle and one more. Only occupied tiles get a number.
struct NumberTiles {
  AbortFlag abort_flag;
  TileTables tables;
  std::span<const uint32_t> tiles_before;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const auto tile = static_cast<int32_t>(tiles_before[i]);
    const bool past_end = i == tables.tiled;
    if (past_end) {
      *tables.census = {.tiles = tile};
      if (tile > tables.capacity.tiles) abort_flag.halt(Halt::overflow);
    }
    const bool starts_tile = past_end || tiles_before[i + 1] != tiles_before[i];
    if (starts_tile && tile <= tables.capacity.tiles) tables.tile_first[tile] = i;
  }
};

/// Runs over every halo cell that there is room for, and one more for the scan's total.
struct FindHaloCells {
  TileTables tables;
  int cell_bits;

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    const TileShape& shape = tables.shape;
    const int32_t tile = slot / shape.halo_cells();
    tables.cell_offsets[slot] = 0;
    if (tile >= tables.census->tiles) return;
    tables.halo_cells[slot] = {};

    const uint64_t tile_key = tables.keys[tables.tile_first[tile]] >> shape.level << shape.level;
    const uint64_t replica = tile_key >> cell_bits;
    const CellGrid& grid = tables.grids[replica];
    const int32_t index = slot % shape.halo_cells();
    const Vec3i place{index % shape.halo.x, index / shape.halo.x % shape.halo.y,
                      index / (shape.halo.x * shape.halo.y)};
    Vec3i cell = grid.cell_at(low_bits(tile_key, cell_bits)) + place - shape.reach;
    Vec3i image;
    for (int axis = 0; axis < 3; ++axis) {
      const int32_t count = grid.count[axis];
      const int32_t beyond = tables.boxes[replica].periodic(axis) ? shape.reach[axis] : 0;
      if (cell[axis] < -beyond || cell[axis] >= count + beyond) return;
      image[axis] = (cell[axis] + beyond * count) / count - beyond;
      cell[axis] -= image[axis] * count;
    }
    const uint64_t key = replica << cell_bits | grid.key_of(cell);
    const auto held = static_cast<int32_t>(tables.keys.size());
    int32_t first = first_not_below(tables.keys, key, 0, tables.owned);
    const bool is_own = tables.has_own_ghosts
                            ? (tables.tile_first[tile] < tables.owned) == (image == Vec3i{})
                            : held == tables.owned || (first < tables.owned && tables.keys[first] == key);
    if (!is_own) first = first_not_below(tables.keys, key, tables.owned, held);
    tables.halo_cells[slot] = {first, image.as<std::int8_t>()};
    tables.cell_offsets[slot] = end_of_run(key, first, is_own ? tables.owned : held) - first;
  }

  MOTE_HOST_DEVICE int32_t end_of_run(uint64_t key, int32_t first, int32_t end) const {
    constexpr int32_t usual_limit = 64;
    const bool is_short = first + usual_limit < end && tables.keys[first + usual_limit] > key;
    return first_not_below(tables.keys, key + 1, first, is_short ? first + usual_limit : end);
  }
};

/// Runs over every tile that there is room for, and one more for the scan's total.
struct SizeTileLists {
  TileTables tables;

  MOTE_HOST_DEVICE void operator()(int32_t index) const {
    tables.list_offsets[index] = 0;
    TileCensus& census = *tables.census;
    if (index >= census.tiles) return;
    const Tile tile = tables.tile(index);
    const int32_t staged = tile.staged_at(tables.shape.halo_cells());
    const uint64_t chunks =
        static_cast<uint64_t>(tile.owned) * (tables.first_chunk + tables.chunks_per_particle(tile));
    tables.list_offsets[index] = static_cast<uint32_t>(chunks);
    atomic_add(census.owned_squares, square<uint64_t>(tile.owned));
    atomic_max(census.most_staged, staged);
    atomic_add(census.staged, staged);
    atomic_add(census.chunks, chunks);
    if (tables.kinds != nullptr) tables.kinds[index] = kind_of(tile);
  }

  MOTE_HOST_DEVICE TileKinds kind_of(const Tile& tile) const {
    if (tile.first >= tables.owned) return ghost_tiles;
    for (int32_t cell = 0; cell < tables.shape.halo_cells(); ++cell) {
      if (tile.cells[cell].first >= tables.owned && tile.staged_at(cell + 1) > tile.staged_at(cell))
        return border_tiles;
    }
    return inner_tiles;
  }
};

/// Runs on a single element.
struct CheckTileCapacity {
  AbortFlag abort_flag;
  TileTables tables;

  MOTE_HOST_DEVICE void operator()(int32_t /*index*/) const {
    const TileCensus& need = *tables.census;
    const TileCapacity& room = tables.capacity;
    if (need.most_staged > room.staged_per_tile || need.chunks > room.chunks ||
        (tables.wide && need.staged > room.staged)) {
      abort_flag.halt(Halt::overflow);
    }
  }
};

}  // namespace mote
