#include "sim/neighbors/grid_layout.hpp"

#include <fmt/format.h>

#include <bit>
#include <unordered_map>

#include "kernels/core/errors.hpp"
#include "sim/comm/all_to_all.hpp"

namespace mote {
namespace {

constexpr int max_reach = 32;
constexpr double max_cells_per_axis = 1 << 20;
/// Keeps a position in quanta inside 64 bits.
constexpr double max_radii_from_origin = 1 << 30;

/// The smallest power of two at which any separation inside a halo fits a signed 32-bit integer.
double quantum_for(const Box& box, const CellGrid& grid, ListRange range, Vec3i reach) {
  Vec3d extent{range.radius(), range.radius(), range.radius()};
  for (int axis = 0; axis < 3; ++axis) {
    const int32_t tile = box.periodic(axis) ? std::min(grid.count[axis], block_edge) : block_edge;
    const Vec3d edge = box.edge(axis) * ((tile + reach[axis]) / grid.cells_per_edge[axis]);
    extent += upper(edge, edge * -1);
  }
  return std::ldexp(1.0, std::ilogb(std::max({extent.x, extent.y, extent.z})) + 1 - 31);
}

}  // namespace

ListRange list_range_for(double cutoff) { return {cutoff, 0.16 * cutoff}; }

Vec3i cell_reach(const Box& box, ListRange range) {
  Vec3i reach = Vec3i{1, 1, 1} * range.cells_per_radius();
  for (int axis = 0; axis < 3; ++axis) {
    if (!box.periodic(axis)) continue;
    const double images = std::ceil(range.radius() / box.perpendicular_width(axis));
    if (images > max_reach) {
      throw InputError(
          fmt::format("the box is {:.4g} wide along {}, so a cutoff of {:.4g} would reach through more "
                      "than {} of its images; replicate it",
                      box.perpendicular_width(axis), "xyz"[axis], range.cutoff, max_reach));
    }
    reach[axis] = std::max(reach[axis], static_cast<int32_t>(images));
  }
  return reach;
}

CellGrid lay_out_grid(const Box& box, const Bounds& occupied, ListRange range, Vec3i reach) {
  CellGrid grid;
  for (int axis = 0; axis < 3; ++axis) {
    double cells = box.perpendicular_width(axis) / range.cell_width();
    if (box.periodic(axis)) {
      cells = grid.cells_per_edge[axis] = std::max(1.0, std::floor(cells));
    } else {
      grid.cells_per_edge[axis] = cells;
      grid.lowest[axis] = std::floor(occupied.low[axis] * cells / block_edge) * block_edge;
      cells = std::floor(occupied.high[axis] * cells) + 1 - grid.lowest[axis];
    }
    if (!(cells <= max_cells_per_axis)) {
      throw InputError(
          fmt::format("the particles span {:.4g} along {}, and the limit for this cutoff is {:.4g}",
                      cells * range.cell_width(), "xyz"[axis], max_cells_per_axis * range.cell_width()));
    }
    if (std::abs(grid.lowest[axis]) + std::abs(box.origin[axis]) / range.radius() > max_radii_from_origin) {
      throw InputError(fmt::format("the particles are more than {:.4g} from the origin along {}",
                                   max_radii_from_origin * range.radius(), "xyz"[axis]));
    }
    grid.count[axis] = static_cast<int32_t>(cells);
  }
  grid.quantum = quantum_for(box, grid, range, reach);
  grid.quanta_per_length = 1 / grid.quantum;
  grid.max_displacement2 =
      static_cast<float>(square(grid.in_quanta(range.allowed_displacement(), range.radius())));
  return grid;
}

CellGrid lay_out_grid(const System& system, ListRange range) {
  const Box& box = system.state.box;
  Bounds occupied;
  if (!box.fully_periodic()) {
    occupied = {Vec3d{1, 1, 1} * HUGE_VAL, Vec3d{1, 1, 1} * -HUGE_VAL};
    const auto take_in = [&](const Bounds& more) {
      occupied = {lower(occupied.low, more.low), upper(occupied.high, more.high)};
    };
    for (const Vec3d position : system.state.position)
      take_in({box.fractional(position), box.fractional(position)});
    std::ranges::for_each(system.id_range.allgather(occupied), take_in);
  }
  return lay_out_grid(box, occupied, range, cell_reach(box, range));
}

double usual_neighbors(const System& system, ListRange range) {
  const Box& box = system.state.box;
  const CellGrid grid = lay_out_grid(system, range);
  std::vector<int64_t> keys;
  keys.reserve(system.size());
  for (const Vec3d position : system.state.position) {
    const Vec3i cell = grid.cell_of(box.fractional(position) - box.image_of(position).as<double>());
    keys.push_back(static_cast<int64_t>(grid.key_of(cell)));
  }
  if (Communicator* ranks = system.id_range.ranks)
    keys =
        distribute_rows(*ranks, keys.size(), [&](size_t i) { return ranks->share().rank_of(keys[i]); })(keys);
  std::unordered_map<int64_t, int64_t> occupancy;
  for (const int64_t key : keys) ++occupancy[key];
  int64_t squares = 0;
  for (const auto& [key, count] : occupancy) squares += count * count;
  const auto sum_of_squares = static_cast<double>(system.id_range.allreduce_sum(squares));
  const Vec3d cells = grid.cells_per_edge;
  const double density = sum_of_squares / system.total() / (box.volume() / (cells.x * cells.y * cells.z));
  return density * 4 / 3 * half_turn * std::pow(range.radius(), 3);
}

int key_bits(const CellGrid& grid) {
  return static_cast<int>(std::bit_width(grid.blocks(0) * grid.blocks(1) * grid.blocks(2) - 1)) +
         max_tile_level;
}

}  // namespace mote
