// After a build, takes bonded neighbours out of each list. Those that are only scaled go into short lists of
// their own, one for each factor, which the same kernels then sweep.
#pragma once

#include "kernels/neighbors/tiles.hpp"
#include "kernels/particles/tag_index.hpp"

namespace mote {

struct alignas(8) SpecialPartner {
  int32_t tag;
  int32_t list;  ///< Negative if the pair is excluded.
};

struct SeparateSpecialPairs {
  TileTables tables;
  ParticleView particles;
  int cell_bits;
  std::span<const uint32_t> tiles_before;
  ByTag<SpecialPartner> partners;
  TagIndex index_of_tag;
  int32_t scaled_lists, chunks_per_scaled_list;
  int32_t* scaled_counts;
  StaleReplicas stale;

  /// Returns where the nearest image of j is staged, or -1 if it is too far away.
  MOTE_HOST_DEVICE int32_t slot_of(const Tile& tile, int32_t i, int32_t j) const {
    if (j < 0) return -1;
    const CellGrid& grid = tables.grids[tile.replica];
    const Vec3i image =
        particles.boxes[tile.replica].nearest_image(particles.position.load(j) - particles.position.load(i));
    Vec3i cells =
        grid.cell_at(low_bits(tables.keys[j], cell_bits)) - grid.cell_at(low_bits(tables.keys[i], cell_bits));
    for (int axis = 0; axis < 3; ++axis) {
      cells[axis] -= image[axis] * grid.count[axis];
      if (std::abs(cells[axis]) > tables.shape.reach[axis]) return -1;
    }
    const int32_t cell = tables.shape.home_cell(tables.keys[i]) + tables.shape.halo_index(cells);
    return tile.staged_at(cell) + j - tile.cells[cell].first;
  }

  template <class Entry>
  MOTE_HOST_DEVICE void separate(int32_t i) const {
    const Tile tile = tables.tile(static_cast<int32_t>(tiles_before[i + 1]) - 1);
    // The scaled lists come before the main one, where the tables point.
    ListChunk<Entry>* const scaled = tables.chunks<Entry>() + tile.chunk_at(i - tile.first, 0) -
                                     static_cast<size_t>(tables.first_chunk) * tile.owned;
    const auto entry = [&](int32_t first_chunk, int32_t k) -> Entry& {
      return scaled[static_cast<size_t>(first_chunk + k / chunk_entries) * tile.owned]
          .entries[k % chunk_entries];
    };
    const auto count_of = [&](int32_t list) -> int32_t& {
      return scaled_counts[static_cast<size_t>(list) * particles.held() + i];
    };
    for (int32_t chunk = 0; chunk < tables.first_chunk; ++chunk)
      scaled[static_cast<size_t>(chunk) * tile.owned] = {};
    for (int32_t list = 0; list < scaled_lists; ++list) count_of(list) = 0;

    const auto main_entry = [&](int32_t k) { return static_cast<int32_t>(entry(tables.first_chunk, k)); };
    int32_t count = tables.neighbor_counts[i];
    int32_t least_moved = std::numeric_limits<int32_t>::max();
    const PartnerPositions partners_at = partners_of(i, particles, index_of_tag);
    for (const SpecialPartner partner : partners.of(particles.entry[i])) {
      const int32_t slot = slot_of(tile, i, partners_at.index_of(partner.tag));
      if (slot < 0) continue;
      // The list is in order but for the gaps that were filled from its end, which the bisection steps over.
      int32_t k = 0;
      for (int32_t end = count - 1; k < end;) {
        const int32_t middle = (k + end) / 2;
        int32_t probe = middle;
        int32_t found = main_entry(probe);
        while (found >= least_moved && probe > k) found = main_entry(--probe);
        if (found < slot || found >= least_moved) {
          k = middle + 1;
        } else {
          end = probe;
        }
      }
      int32_t untried = count;
      for (; untried > 0 && main_entry(k) != slot; --untried) k = k + 1 < count ? k + 1 : 0;
      if (untried == 0) continue;
      entry(tables.first_chunk, k) = entry(tables.first_chunk, --count);
      least_moved = std::min(least_moved, main_entry(k));
      if (partner.list >= 0)
        entry(partner.list * chunks_per_scaled_list, count_of(partner.list)++) = static_cast<Entry>(slot);
    }
    tables.neighbor_counts[i] = count;
  }

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (!stale.has(particles.replica_of(i))) return;
    if (tables.wide) {
      separate<uint32_t>(i);
    } else {
      separate<uint16_t>(i);
    }
  }
};

}  // namespace mote
