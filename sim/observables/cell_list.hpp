#pragma once

#include "kernels/observe/cell_list.hpp"
#include "sim/replica.hpp"

namespace mote {

/// The memory of a neighbour search over `count` members.
class CellList {
 public:
  CellList(Device& device, int32_t count);

  /// With cells at least this wide, or one across a box that is thinner. The view lasts until the next call.
  CellListView build(Replica replica, double width, Members members = {},
                     std::span<const std::uint8_t> roles = {});

 private:
  Device& device_;
  Buffer<uint64_t> keys_, sorted_keys_;
  Buffer<int32_t> sources_, sorted_sources_;
  Buffer<SearchSite> sites_;
};

}  // namespace mote
