// Particles are sorted by cell. From the top, a key holds the replica, the 8x8x8 block of cells (row by row)
// and the cell's Morton code in that block. Dropping the lowest `level` bits therefore names a compact tile
// of cells whose particles are consecutive, for any level up to 9, with no new sort.
#pragma once

#include <algorithm>
#include <span>

#include "kernels/math/box.hpp"

namespace mote {

constexpr int block_edge = 8;
constexpr int max_tile_level = 9;

/// Returns a cell's coordinates in its block, from its Morton code.
MOTE_HOST_DEVICE Vec3i place_in_block(uint32_t code) {
  const auto gather = [](uint32_t bits) {
    return static_cast<int32_t>((bits & 1) | (bits >> 2 & 2) | (bits >> 4 & 4));
  };
  return {gather(code), gather(code >> 1), gather(code >> 2)};
}

/// Describes one replica's cells. No table of them exists, so empty space costs nothing.
struct CellGrid {
  Vec3d cells_per_edge;
  Vec3d lowest;  ///< On an open axis, the first cell: a multiple of 8, so that the order ignores the extent.
  Vec3i count;
  double quantum = 1;  ///< The power of two to which packed positions are rounded.
  double quanta_per_length = 1;
  float max_displacement2 = 0;  ///< In quanta: how far a particle may be from its reference point.

  bool operator==(const CellGrid&) const = default;

  /// Converts an allowed displacement to quanta, less a margin for the rounding of packed positions, of the
  /// test itself, and of distances near the cutoff.
  MOTE_HOST_DEVICE double in_quanta(double displacement, double list_radius) const {
    return (displacement - 1e-6 * list_radius) * quanta_per_length - 4;
  }

  MOTE_HOST_DEVICE Vec3i cell_of(Vec3d fractional) const {
    Vec3i cell;
    for (int axis = 0; axis < 3; ++axis) {
      const double index = std::floor(fractional[axis] * cells_per_edge[axis]) - lowest[axis];
      // Rounding can leave a wrapped particle on the far side of a face, and a reference point can lie
      // outside an open axis's bounds.
      cell[axis] = std::max(0, std::min(static_cast<int32_t>(index), count[axis] - 1));
    }
    return cell;
  }

  MOTE_HOST_DEVICE uint64_t blocks(int axis) const { return divide_up(count[axis], int{block_edge}); }

  MOTE_HOST_DEVICE uint64_t key_of(Vec3i cell) const {
    const auto spread = [](uint32_t bits) { return (bits & 1) | (bits & 2) << 2 | (bits & 4) << 4; };
    const uint64_t block =
        (cell.z / block_edge * blocks(1) + cell.y / block_edge) * blocks(0) + cell.x / block_edge;
    return block << max_tile_level | spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2;
  }

  MOTE_HOST_DEVICE Vec3i cell_at(uint64_t key) const {
    const uint64_t block = key >> max_tile_level;
    const uint64_t row = block / blocks(0);
    const Vec3<uint64_t> place{block % blocks(0), row % blocks(1), row / blocks(1)};
    return place.as<int32_t>() * block_edge + place_in_block(static_cast<uint32_t>(key));
  }
};

MOTE_HOST_DEVICE uint64_t low_bits(uint64_t value, int bits) { return value & ((uint64_t{1} << bits) - 1); }

/// This is std::lower_bound on the sorted keys from `begin` to `end`, for device code.
MOTE_HOST_DEVICE int32_t first_not_below(std::span<const uint64_t> keys, uint64_t key, int32_t begin,
                                         int32_t end) {
  while (begin < end) {
    const int32_t middle = begin + (end - begin) / 2;
    if (keys[middle] < key) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

}  // namespace mote
