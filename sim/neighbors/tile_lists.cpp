#include "sim/neighbors/tile_lists.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/neighbors/special_pairs.hpp"
#include "kernels/neighbors/tiling.hpp"
#include "sim/base/precision.hpp"

namespace mote {
namespace {

/// Past this, a sparse system would spend more on halo tables than on its particles.
constexpr int64_t max_halo_cells_per_particle = 32;

constexpr int32_t small_tile = 160;

/// Large tiles stage fewer positions per particle, but every processor needs several tiles to stay busy.
int32_t most_owned_wanted(const DeviceInfo& device, int32_t particles, bool is_dense, bool is_small) {
  if (is_small) return std::max(particles / device.processors, 40);
  // Four lanes share a dense list, so fewer particles fill a block.
  const int32_t tiles_per_processor = is_dense ? 4 : 6;
  return std::clamp(particles / (tiles_per_processor * device.processors), is_dense ? 80 : 256, 512);
}

TileShape tile_shape(int level, Vec3i reach, Vec3i largest) {
  TileShape shape{level, reach};
  for (int axis = 0; axis < 3; ++axis) {
    shape.halo[axis] = std::min(1 << (level + 2 - axis) / 3, largest[axis]) + 2 * reach[axis];
  }
  return shape;
}

void check_table_size(uint64_t entries, uint64_t limit) {
  if (entries > limit) {
    throw RunError(
        fmt::format("the neighbour lists need {} table entries, and one device can index {}; "
                    "use fewer particles or a shorter cutoff",
                    entries, limit));
  }
}

}  // namespace

TileLists::TileLists(Device& device, const Particles& particles, const CellOrder& order, Precision precision,
                     ListBudget budget, const SpecialPairs& special)
    : device_(device),
      particles_(particles),
      order_(order),
      position_bytes_(with_real(precision, [](auto real) { return sizeof(PackedPosition<decltype(real)>); })),
      budget_(budget),
      tile_marks_(device, particles.count() + 1),
      factors_(special.factors),
      chunks_per_scaled_list_(divide_up(special.longest_scaled_list, chunk_entries)),
      scaled_counts_(particles, factors_.size()) {
  if (!special.partners.empty()) partners_.emplace(device, particles.entries(), special.partners);
}

std::vector<ScaledList> TileLists::scaled_lists() const {
  std::vector<ScaledList> lists;
  for (const double factor : factors_) {
    TileTables own = tables();
    own.first_chunk = static_cast<int32_t>(lists.size()) * chunks_per_scaled_list_;
    own.neighbor_counts = scaled_counts_.span().subspan(lists.size() * particles_.held(), particles_.held());
    lists.push_back({factor, own});
  }
  return lists;
}

int32_t TileLists::tiled() const {
  return order_.domain() != nullptr && order_.domain()->ghosts_have_lists() ? particles_.held()
                                                                            : particles_.count();
}

TileTables TileLists::tables() const {
  return {.shape = shape_,
          .capacity = capacity_,
          .wide = wide_,
          .is_dense = order_.range().is_dense,
          .is_small = is_small_,
          .usual_owned = usual_owned_,
          .per_replica = particles_.per_replica(),
          .first_chunk = reserved_chunks(),
          .census = census_.data(),
          .boxes = particles_.view().boxes,
          .grids = order_.grids(),
          .keys = order_.keys(),
          .owned = particles_.count(),
          .tiled = tiled(),
          .kinds = kinds_.data(),
          .has_own_ghosts = order_.domain() != nullptr && order_.domain()->is_own_neighbor(),
          .tile_first = tile_first_.span(),
          .halo_cells = halo_cells_.span(),
          .cell_offsets = cell_offsets_.span(),
          .list_offsets = list_offsets_.span(),
          .neighbor_counts = neighbor_counts_.span(),
          .lists = lists_.data(),
          .wide_staging = wide_staging_.data()};
}

void TileLists::queue_tile_numbers(AbortFlag abort_flag) const {
  const int32_t count = tiled() + 1;
  device_.for_each(abort_flag, count, MarkTileStarts{tables(), tile_marks_.make_room(count)});
  device_.exclusive_scan(tile_marks_.first(count));
  device_.for_each(abort_flag, count, NumberTiles{abort_flag, tables(), tile_marks_.span()});
}

void TileLists::queue_halos(AbortFlag abort_flag) const {
  const int32_t cells = capacity_.tiles * shape_.halo_cells() + 1;
  device_.for_each(abort_flag, cells, FindHaloCells{tables(), order_.cell_bits()});
  device_.exclusive_scan(cell_offsets_.first(cells));
  device_.for_each(abort_flag, capacity_.tiles + 1, SizeTileLists{tables()});
  device_.exclusive_scan(list_offsets_.first(capacity_.tiles + 1));
}

void TileLists::queue_build(AbortFlag abort_flag, StaleReplicas stale) const {
  queue_tables_and_lists(abort_flag, stale);
  // This must come last, since a sweep may read the lists while the launch before it is still running.
  order_.queue_all_fresh();
}

void TileLists::queue_tables_and_lists(AbortFlag abort_flag, StaleReplicas stale) const {
  queue_tile_numbers(abort_flag);
  if (capacity_.tiles == 0) return;
  queue_halos(abort_flag.later(1));
  device_.for_each(abort_flag.later(1), 1, CheckTileCapacity{abort_flag.later(1), tables()});
  const Activity activity(device_, "neighbour lists: searching");
  TileTables built = tables();
  built.boxes = order_.built_boxes();
  device_.build_lists(abort_flag.later(2),
                      {built, order_.reference(), order_.range().radius(), order_.cell_bits(), stale});
  if (!partners_) return;
  device_.for_each(abort_flag.later(3), tiled(),
                   SeparateSpecialPairs{tables(), particles_.view(), order_.cell_bits(), tile_marks_.span(),
                                        partners_->view(), particles_.index_of_tag(),
                                        static_cast<int32_t>(factors_.size()), chunks_per_scaled_list_,
                                        scaled_counts_.data(), stale});
}

size_t TileLists::with_headroom(size_t need) const {
  return need + static_cast<size_t>(std::ceil(static_cast<double>(need) * budget_.headroom));
}

TileCensus TileLists::count_tiles(int level) {
  shape_ = tile_shape(level, order_.reach(), order_.largest_tile());
  capacity_.tiles = 0;
  queue_tile_numbers({});
  return census_.download(0);
}

TileCensus TileLists::measure_halos() {
  const size_t tiles = with_headroom(census_.download(0).tiles);
  check_table_size(tiles * shape_.halo_cells(), std::numeric_limits<int32_t>::max() - 1);
  capacity_.tiles = static_cast<int32_t>(tiles);
  tile_first_.reserve(tiles + 1);
  list_offsets_.reserve(tiles + 1);
  if (order_.domain() != nullptr) kinds_.reserve(tiles);
  halo_cells_.reserve(tiles * shape_.halo_cells());
  cell_offsets_.reserve(tiles * shape_.halo_cells() + 1);
  queue_tile_numbers({});
  queue_halos({});
  return census_.download(0);
}

void TileLists::refit() {
  device_.void_launch_graphs();
  const auto longest_list = static_cast<int32_t>(with_headroom(census_.download(0).most_neighbors));
  capacity_.chunks_per_particle =
      std::max({1, capacity_.chunks_per_particle, divide_up(longest_list, chunk_entries)});

  const DeviceInfo& info = device_.info();
  const size_t max_bytes = budget_.staging_bytes.value_or(info.max_staging_bytes);
  const auto staging_bytes = [&](const TileCensus& census) {
    return (with_headroom(census.most_staged) + staging_overread) * position_bytes_;
  };
  is_small_ = info.is_gpu && !order_.range().is_dense && tiled() <= 100 * info.processors;
  TileCensus census;
  for (int level = max_tile_level; level >= 0; --level) {
    const int64_t halo_cells = int64_t{count_tiles(level).tiles} * shape_.halo_cells();
    if (level > 0 && halo_cells > max_halo_cells_per_particle * tiled()) continue;
    census = measure_halos();
    usual_owned_ = static_cast<int32_t>(census.owned_squares / std::max(tiled(), 1));
    // Halving a small tile would waste more in staging than a busier processor would gain.
    const size_t room =
        usual_owned_ <= small_tile ? max_bytes : std::min(max_bytes, info.preferred_staging_bytes);
    if (usual_owned_ <= most_owned_wanted(info, tiled(), order_.range().is_dense, is_small_) &&
        staging_bytes(census) <= room)
      break;
  }

  wide_ = staging_bytes(census) > max_bytes;
  is_small_ &= !wide_;
  capacity_.staged_per_tile = static_cast<int32_t>(with_headroom(census.most_staged));
  capacity_.staged = wide_ ? with_headroom(census.staged) : 0;
  capacity_.chunks = std::min<uint64_t>(with_headroom(census.chunks),
                                        (order_.domain() != nullptr ? with_headroom(tiled()) : tiled()) *
                                            (reserved_chunks() + capacity_.chunks_per_particle));
  check_table_size(std::max(capacity_.chunks, capacity_.staged), std::numeric_limits<uint32_t>::max());
  lists_.reserve(capacity_.chunks * (wide_ ? sizeof(ListChunk<uint32_t>) : sizeof(ListChunk<uint16_t>)));
  if (wide_ && info.is_gpu) wide_staging_.reserve((capacity_.staged + staging_overread) * position_bytes_);
}

}  // namespace mote
