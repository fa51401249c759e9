#pragma once

#include <memory>

#include "kernels/ops/tiles.hpp"

namespace mote::cpu {

/// Calls store(slot, site) for each site of the tile's halo, shifted to its image.
template <class SiteType, class Store>
void stage_halo(const TileTables& tables, const Tile& tile, std::span<const SiteType> sites, Store store) {
  for (int32_t cell = 0; cell < tables.shape.halo_cells(); ++cell) {
    const int32_t begin = tile.staged_at(cell);
    const int32_t count = tile.staged_at(cell + 1) - begin;
    const HaloCell source = tile.cells[cell];
    const Vec3i image = source.image.as<int32_t>();
    decltype(SiteType::at) shift;
    if (image != Vec3i{}) {
      shift = SiteType::shift(image, tables.boxes[tile.replica], tables.grids[tile.replica]);
    }
    for (int32_t k = 0; k < count; ++k) {
      SiteType site = sites[source.first + k];
      site.at += shift;
      store(begin + k, site);
    }
  }
}

}  // namespace mote::cpu
