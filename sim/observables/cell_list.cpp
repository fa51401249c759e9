#include "sim/observables/cell_list.hpp"

#include <algorithm>

#include "kernels/observe/registry.hpp"

namespace mote {
namespace {

SearchGrid search_grid(const Box& box, double width) {
  constexpr double most_periodic_cells = 1 << 20;
  constexpr int32_t open_cells = 1 << 12;
  SearchGrid grid{box};
  for (int axis = 0; axis < 3; ++axis) {
    const double across = box.perpendicular_width(axis);
    const bool is_periodic = box.periodic(axis);
    grid.per_edge[axis] =
        is_periodic ? std::clamp(std::floor(across / width), 1.0, most_periodic_cells) : across / width;
    grid.cells[axis] = is_periodic ? static_cast<int32_t>(grid.per_edge[axis]) : open_cells;
    grid.per_length[axis] = grid.per_edge[axis] / across;
  }
  return grid;
}

}  // namespace

CellList::CellList(Device& device, int32_t count)
    : device_(device),
      keys_(device, count),
      sorted_keys_(device, count),
      sources_(device, count),
      sorted_sources_(device, count),
      sites_(device, count) {}

CellListView CellList::build(Replica replica, double width, Members members,
                             std::span<const std::uint8_t> roles) {
  const SearchGrid grid = search_grid(replica.box(), width);
  device_.observe(replica.count(),
                  KeySearchSites{replica.view(), members, grid, keys_.span(), sources_.span()});
  device_.sort({keys_.span(), sources_.span(), sorted_keys_.span(), sorted_sources_.span(),
                static_cast<int>(std::bit_width(grid.row_key(0, grid.cells.z)))});
  device_.observe(static_cast<int32_t>(sites_.size()),
                  GatherSearchSites{replica.view(), grid, sorted_sources_.span(), roles, sites_.span()});
  return {grid, sorted_keys_.span(), sites_.span()};
}

}  // namespace mote
