#include "sim/observables/common/cell_list.hpp"

#include <algorithm>

#include "kernels/observe/cell_list.hpp"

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

CellListView CellList::sort(const ParticleView& particles, int32_t count, const SearchGrid& grid,
                            Members members, std::span<const std::uint8_t> roles) {
  device_.for_each(
      {}, particles.count(),
      KeySearchPoints{particles, members, grid, keys_.make_room(count), sources_.make_room(count)});
  device_.sort({keys_.first(count), sources_.first(count), sorted_keys_.make_room(count),
                sorted_sources_.make_room(count),
                static_cast<int>(std::bit_width(grid.row_key(0, grid.cells.z)))});
  device_.for_each(
      {}, count,
      GatherSearchPoints{particles, grid, sorted_sources_.first(count), roles, points_.make_room(count)});
  return {grid, sorted_keys_.first(count), points_.first(count)};
}

CellListView CellList::build(Replica replica, double width, double range, Members members,
                             std::span<const std::uint8_t> roles) {
  const SearchGrid grid = search_grid(replica.box(), width);
  const CellListView own = sort(replica.view(), count_, grid, members, roles);
  if (replica.id_range().is_whole()) return own;
  const Slab& slab = slab_.emplace(device_, *replica.id_range().ranks, grid.box, own.points, range);
  return sort(slab.particles(), slab.particles().count(), grid, {}, slab.roles());
}

void CellList::collect(std::span<double> by_tag, const std::function<void(std::span<double>)>& work) const {
  if (!slab_) return work(by_tag);
  Buffer<double> values(device_, slab_->particles().count());
  values.zero();
  work(values.span());
  const std::vector<double> in_output_copy = slab_->send_to_output_copy(values.download(), by_tag.size());
  device_.upload(by_tag.data(), in_output_copy.data(), by_tag.size_bytes());
}

}  // namespace mote
