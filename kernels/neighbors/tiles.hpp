// Tiles and the layout of their neighbour lists.
//
// A tile is a brick of cells. Its halo is that brick grown by `reach` cells on every side, each halo cell
// being a real cell under an image shift. Kernels stage the halo's packed positions in row order, and a list
// entry is an index into that staged copy: it names a particle and an image at once, so no loop needs a
// minimum image. A list runs through its neighbours in an order that does not depend on the tile's size.
#pragma once

#include <array>
#include <span>

#include "kernels/core/control.hpp"
#include "kernels/neighbors/packed_position.hpp"

namespace mote {

struct TileShape {
  int level = 0;  ///< A tile has 2^level cells, fewer where the grid ends.
  Vec3i reach;
  Vec3i halo;

  MOTE_HOST_DEVICE int32_t halo_cells() const { return halo.x * halo.y * halo.z; }
  MOTE_HOST_DEVICE int32_t halo_index(Vec3i place) const {
    return (place.z * halo.y + place.y) * halo.x + place.x;
  }
  /// Returns the halo cell of one of the tile's own particles.
  MOTE_HOST_DEVICE int32_t home_cell(uint64_t key) const {
    return halo_index(place_in_block(static_cast<uint32_t>(low_bits(key, level))) + reach);
  }
};

struct alignas(8) HaloCell {
  int32_t first = 0;  ///< The cell's first particle.
  Vec3<std::int8_t> image;
};

constexpr int chunk_entries = 8;
/// The list build reads, and ignores, up to this many packed positions past the end of a staged halo.
constexpr int staging_overread = 8;

/// Entries are 16 bits wide, or 32 when a halo is too large for the fast staging memory.
template <class Entry>
struct alignas(16) ListChunk {
  std::array<Entry, chunk_entries> entries;
};

/// A census records what a list build found, and so what capacities it needs.
struct TileCensus {
  int32_t tiles = 0;
  int32_t most_staged = 0;
  int32_t most_neighbors = 0;  ///< Only recorded by lists that did not fit.
  uint64_t owned_squares = 0;
  uint64_t staged = 0;
  uint64_t chunks = 0;
};

struct TileCapacity {
  int32_t tiles = 0;
  int32_t staged_per_tile = 0;
  int32_t chunks_per_particle = 0;
  uint64_t staged = 0;
  uint64_t chunks = 0;
};

/// A Tile is a view of one tile's part of the tables.
struct Tile {
  int32_t first;
  int32_t owned;
  int32_t replica;
  const HaloCell* cells;
  const uint32_t* cell_offsets;
  uint32_t staged_offset;
  uint32_t list_offset;

  /// Returns where a halo cell begins in the staged copy. The cell past the last gives the total.
  MOTE_HOST_DEVICE int32_t staged_at(int32_t cell) const {
    return static_cast<int32_t>(cell_offsets[cell] - staged_offset);
  }
  /// A tile holds every particle's first chunk, then every second chunk, so that a warp's loads coalesce.
  MOTE_HOST_DEVICE size_t chunk_at(int32_t local, int32_t chunk) const {
    return list_offset + static_cast<size_t>(chunk) * owned + local;
  }
};

/// Inner tiles have no ghost in their halos, border tiles have some, and ghost tiles hold only ghosts.
using TileKinds = std::uint8_t;
constexpr TileKinds inner_tiles = 1, border_tiles = 2, ghost_tiles = 4;

struct TileTables {
  TileShape shape;
  TileCapacity capacity;
  bool wide = false;      ///< 32-bit entries, with the halos staged in `wide_staging`.
  bool is_dense = false;  ///< Cells are half as wide, and lists have hundreds of entries.
  /// There are too few particles to fill a GPU, so tiles are small and several threads work on each list.
  bool is_small = false;
  /// An average particle's tile has this many particles. It guides the block size, and bounds nothing.
  int32_t usual_owned = 0;
  int32_t per_replica = 0;
  /// Each particle's main list begins at this chunk, after its lists of scaled pairs.
  int32_t first_chunk = 0;
  TileCensus* census = nullptr;
  std::span<const Box> boxes;
  std::span<const CellGrid> grids;
  std::span<const uint64_t> keys;  ///< Of a rank's own particles, and then of its ghosts, each in order.
  int32_t owned = 0, tiled = 0;    ///< How many of the keys are the rank's own, and how many are in tiles.
  TileKinds* kinds = nullptr;      ///< Of each tile. Null on a single rank.
  /// A lone rank's ghosts are copies of its own particles, which stand for them across the periodic faces.
  bool has_own_ghosts = false;
  TileKinds swept = inner_tiles | border_tiles;
  std::span<int32_t> tile_first;
  std::span<HaloCell> halo_cells;
  std::span<uint32_t> cell_offsets;
  std::span<uint32_t> list_offsets;
  std::span<int32_t> neighbor_counts;
  void* lists = nullptr;
  void* wide_staging = nullptr;

  MOTE_HOST_DEVICE bool sweeps(int32_t index) const {
    return index < census->tiles && (kinds == nullptr || (kinds[index] & swept) != 0);
  }

  MOTE_HOST_DEVICE Tile tile(int32_t index) const {
    const size_t cell = static_cast<size_t>(index) * shape.halo_cells();
    const int32_t first = tile_first[index];
    return {.first = first,
            .owned = tile_first[index + 1] - first,
            .replica = boxes.size() == 1 ? 0 : first / per_replica,
            .cells = halo_cells.data() + cell,
            .cell_offsets = cell_offsets.data() + cell,
            .staged_offset = cell_offsets[cell],
            .list_offset = list_offsets[index] + first_chunk * (tile_first[index + 1] - first)};
  }

  /// No list is longer than its halo, so a lone particle takes little room beside a dense droplet. But where
  /// a replica's lists begin must not depend on the other replicas.
  MOTE_HOST_DEVICE int32_t chunks_per_particle(const Tile& tile) const {
    if (boxes.size() > 1) return capacity.chunks_per_particle;
    return std::min(capacity.chunks_per_particle,
                    divide_up(tile.staged_at(shape.halo_cells()), int{chunk_entries}));
  }

  template <class Entry>
  MOTE_HOST_DEVICE ListChunk<Entry>* chunks() const {
    return static_cast<ListChunk<Entry>*>(lists);
  }
};

/// Only stale replicas have their lists built. The others' lists stay where they are.
struct StaleReplicas {
  const uint32_t* flags = nullptr;  ///< Null for all.

  MOTE_HOST_DEVICE bool has(int32_t replica) const { return flags == nullptr || flags[replica] != 0; }
};

struct ListBuild {
  TileTables tables;
  std::span<const QuantizedPosition> reference;
  double radius = 0;  ///< The cutoff plus the skin.
  int cell_bits = 0;
  StaleReplicas stale;

  /// Returns the middle of the tile's block of cells, a nearby point that is the same for tiles of any size.
  MOTE_HOST_DEVICE QuantizedPosition origin_of(const Tile& tile) const {
    const CellGrid& grid = tables.grids[tile.replica];
    const Box& box = tables.boxes[tile.replica];
    const Vec3i corner =
        grid.cell_at(low_bits(tables.keys[tile.first], cell_bits) >> max_tile_level << max_tile_level);
    Vec3d middle;
    for (int axis = 0; axis < 3; ++axis) {
      const int32_t cells =
          box.periodic(axis) ? std::min(grid.count[axis] - corner[axis], int{block_edge}) : block_edge;
      middle[axis] = (grid.lowest[axis] + corner[axis] + cells / 2.0) / grid.cells_per_edge[axis];
    }
    return QuantizedPosition::make(box.origin + box.along_edges(middle), 0, grid);
  }

  /// Calls visit(begin, end) for each row of staged packed positions that can hold neighbours of a particle
  /// in `home`.
  template <class Visit>
  MOTE_HOST_DEVICE void for_each_row(const Tile& tile, int32_t home, Visit visit) const {
    const Vec3i reach = tables.shape.reach;
    for (int32_t z = -reach.z; z <= reach.z; ++z) {
      for (int32_t y = -reach.y; y <= reach.y; ++y) {
        const int32_t middle = home + tables.shape.halo_index({0, y, z});
        visit(tile.staged_at(middle - reach.x), tile.staged_at(middle + reach.x + 1));
      }
    }
  }

  MOTE_HOST_DEVICE void record_count(AbortFlag abort_flag, int32_t i, int32_t neighbors) const {
    tables.neighbor_counts[i] = neighbors;
    if (neighbors <= tables.capacity.chunks_per_particle * chunk_entries) return;
    atomic_max(tables.census->most_neighbors, neighbors);
    abort_flag.halt(Halt::overflow);
  }
};

}  // namespace mote
