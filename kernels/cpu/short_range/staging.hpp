#pragma once

#include "kernels/neighbors/tiles.hpp"

namespace mote::cpu {

/// Calls store(slot, packed position) for each packed position of the tile's halo, shifted to its image.
template <class PackedType, class Store>
void stage_halo(const TileTables& tables, const Tile& tile, std::span<const PackedType> packed_positions,
                Store store) {
  for (int32_t cell = 0; cell < tables.shape.halo_cells(); ++cell) {
    const int32_t begin = tile.staged_at(cell);
    const int32_t count = tile.staged_at(cell + 1) - begin;
    const HaloCell source = tile.cells[cell];
    const Vec3i image = source.image.as<int32_t>();
    decltype(PackedType::at) shift;
    if (image != Vec3i{}) {
      shift = PackedType::shift(image, tables.boxes[tile.replica], tables.grids[tile.replica]);
    }
    for (int32_t k = 0; k < count; ++k) {
      PackedType packed = packed_positions[source.first + k];
      packed.at += shift;
      store(begin + k, packed);
    }
  }
}

}  // namespace mote::cpu
