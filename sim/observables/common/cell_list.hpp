#pragma once

#include "sim/engine/replica.hpp"
#include "sim/observables/common/slab.hpp"

namespace mote {

/// What a neighbour search takes for each particle.
constexpr double search_bytes = sort_bytes + sizeof(SearchPoint);

/// The memory of a neighbour search over `count` members.
class CellList {
 public:
  CellList(Device& device, int32_t count) : device_(device), count_(count) {}

  /// Cells are at least this wide, unless the box is thinner. The view lasts until the next call. On several
  /// ranks it holds one slab of the members, and copies of those within `range` of it.
  CellListView build(Replica replica, double width, double range, Members members = {},
                     std::span<const std::uint8_t> roles = {});

  /// `work` stores a value under each centre's SearchPoint::tag. They end up under their particles' tags.
  void collect(std::span<double> by_tag, const std::function<void(std::span<double>)>& work) const;

 private:
  CellListView sort(const ParticleView& particles, int32_t count, const SearchGrid& grid, Members members,
                    std::span<const std::uint8_t> roles);

  Device& device_;
  int32_t count_;
  Buffer<uint64_t> keys_{device_}, sorted_keys_{device_};
  Buffer<int32_t> sources_{device_}, sorted_sources_{device_};
  Buffer<SearchPoint> points_{device_};
  std::optional<Slab> slab_;
};

}  // namespace mote
