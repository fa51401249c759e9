#pragma once

#include <optional>

#include "kernels/neighbors/tiles.hpp"
#include "sim/neighbors/cell_order.hpp"
#include "sim/parameters/special_pairs.hpp"

namespace mote {

/// How much the lists may claim. No choice here changes a bit of any result.
struct ListBudget {
  double headroom = 0.0625;             ///< Spare capacity, which saves repairs as the density fluctuates.
  std::optional<size_t> staging_bytes;  ///< In place of the device's limit.
};

/// The pairs whose energy is multiplied by one factor.
struct ScaledList {
  double factor;
  TileTables tables;
};

/// The tile tables and neighbour lists of sorted particles. Every capacity starts at zero and grows.
class TileLists {
 public:
  static constexpr int32_t launches = 4;

  TileLists(Device& device, const Particles& particles, const CellOrder& order, Precision precision,
            ListBudget budget, const SpecialPairs& special);

  /// Takes `launches` launch indices from `abort_flag` on. It halts with Halt::overflow if a buffer is full.
  void queue_build(AbortFlag abort_flag, StaleReplicas stale = {}) const;
  /// After an overflow: picks the tile size anew, and makes room for what the particles now need.
  void refit();

  /// Makes the next build overflow.
  void discard() { capacity_.tiles = 0; }

  TileTables tables() const;
  std::vector<ScaledList> scaled_lists() const;

 private:
  /// The particles that have lists.
  int32_t tiled() const;
  void queue_tables_and_lists(AbortFlag abort_flag, StaleReplicas stale) const;
  void queue_tile_numbers(AbortFlag abort_flag) const;
  void queue_halos(AbortFlag abort_flag) const;
  TileCensus count_tiles(int level);
  TileCensus measure_halos();
  int32_t reserved_chunks() const { return static_cast<int32_t>(factors_.size()) * chunks_per_scaled_list_; }
  size_t with_headroom(size_t need) const;

  Device& device_;
  const Particles& particles_;
  const CellOrder& order_;
  size_t position_bytes_;
  ListBudget budget_;
  TileShape shape_;
  TileCapacity capacity_;
  bool wide_ = false, is_small_ = false;
  int32_t usual_owned_ = 0;
  Buffer<TileCensus> census_{device_, 1};
  mutable Buffer<uint32_t> tile_marks_;
  Buffer<TileKinds> kinds_{device_};
  Buffer<int32_t> tile_first_{device_, 1};
  Buffer<HaloCell> halo_cells_{device_};
  Buffer<uint32_t> cell_offsets_{device_, 1}, list_offsets_{device_, 1};
  PerParticle<int32_t> neighbor_counts_{particles_};
  Buffer<std::byte> lists_{device_}, wide_staging_{device_};
  std::optional<ByTagTable<SpecialPartner>> partners_;
  std::vector<double> factors_;
  int32_t chunks_per_scaled_list_;
  PerParticle<int32_t> scaled_counts_;
};

}  // namespace mote
