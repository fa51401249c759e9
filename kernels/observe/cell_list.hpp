// This neighbour search works on a sorted copy of the positions, and leaves the engine's particles alone.
//
// Cells are found by binary search in the sorted keys, so vacuum is free. Along an open axis the cells'
// numbers wrap round with no shift: far particles may then share a cell, and their distance tells them apart.
#pragma once

#include "kernels/neighbors/cell_grid.hpp"
#include "kernels/observe/members.hpp"
#include "kernels/particles/reductions.hpp"

namespace mote {

struct SearchGrid {
  Box box;
  Vec3i cells;
  Vec3d per_edge;    ///< Cells along one edge of the box.
  Vec3d per_length;  ///< Cells in a unit of length, perpendicular to their faces.

  MOTE_HOST_DEVICE Vec3d wrapped(Vec3d position) const {
    return position - box.shift(box.image_of(position));
  }

  /// Returns a wrapped position in units of cells.
  MOTE_HOST_DEVICE Vec3d place_of(Vec3d position) const {
    Vec3d place = box.fractional(position);
    for (int axis = 0; axis < 3; ++axis) {
      place[axis] *= per_edge[axis];
      if (!box.periodic(axis)) place[axis] -= cells[axis] * std::floor(place[axis] / cells[axis]);
    }
    return place;
  }

  MOTE_HOST_DEVICE uint64_t row_key(int32_t y, int32_t z) const {
    return (static_cast<uint64_t>(z) * cells.y + y) * cells.x;
  }

  MOTE_HOST_DEVICE uint64_t key_of(Vec3d position) const {
    const Vec3d last = (cells - Vec3i{1, 1, 1}).as<double>();
    const Vec3i cell = lower(upper(place_of(position), {}), last).as<int32_t>();
    return row_key(cell.y, cell.z) + cell.x;
  }

  /// Returns which periodic image of the grid holds a cell whose number may lie outside it.
  MOTE_HOST_DEVICE int32_t copy_of(int32_t cell, int axis) const {
    return cell >= 0 ? cell / cells[axis] : (cell + 1) / cells[axis] - 1;
  }

  MOTE_HOST_DEVICE Vec3d shift_of(Vec3i copy) const {
    return box.shift(
        {box.periodic(0) ? copy.x : 0, box.periodic(1) ? copy.y : 0, box.periodic(2) ? copy.z : 0});
  }
};

struct alignas(16) SearchPoint {
  static constexpr uint32_t center = 1, partner = 2;  ///< A copy of another rank's point is never a centre.
  Vec3d position;
  int32_t tag = 0;
  uint32_t roles = 0;

  MOTE_HOST_DEVICE bool is_center() const { return (roles & center) != 0; }
};

struct CellListView {
  SearchGrid grid;
  std::span<const uint64_t> keys;
  std::span<const SearchPoint> points;

  MOTE_HOST_DEVICE int32_t count() const { return static_cast<int32_t>(keys.size()); }

  /// Returns the first point from `first` on whose key is at least `key`.
  MOTE_HOST_DEVICE int32_t find(uint64_t key, int32_t first) const {
    return first_not_below(keys, key, first, count());
  }

  /// Calls visit(j, offset, distance squared) for every image within `range` of every point from `first` on,
  /// the other images of point i included.
  template <class Visit>
  MOTE_HOST_DEVICE void for_each_near(int32_t i, double range, int32_t first, const Visit& visit) const {
    const Vec3d own = points[i].position;
    const Vec3d place = grid.place_of(own);
    Vec3i low;
    Vec3i high;
    for (int axis = 0; axis < 3; ++axis) {
      const double reach = range * grid.per_length[axis] + 1e-6;
      low[axis] = static_cast<int32_t>(std::floor(place[axis] - reach));
      high[axis] = static_cast<int32_t>(std::floor(place[axis] + reach));
    }
    for (int32_t z = low.z; z <= high.z; ++z) {
      for (int32_t y = low.y; y <= high.y; ++y) {
        Vec3i copy{grid.copy_of(low.x, 0), grid.copy_of(y, 1), grid.copy_of(z, 2)};
        const uint64_t row = grid.row_key(y - copy.y * grid.cells.y, z - copy.z * grid.cells.z);
        for (; copy.x * grid.cells.x <= high.x; ++copy.x) {
          const int32_t from = low.x - copy.x * grid.cells.x;
          const int32_t to = high.x - copy.x * grid.cells.x;
          const Run run{find(row + (from > 0 ? from : 0), first),
                        row + (to < grid.cells.x ? to : grid.cells.x - 1), grid.shift_of(copy)};
          visit_run(i, run, range, visit);
        }
      }
    }
  }

  /// A run is consecutive cells in one periodic image of the grid.
  struct Run {
    int32_t first_point;
    uint64_t last_key;
    Vec3d shift;
  };

  template <class Visit>
  MOTE_HOST_DEVICE void visit_run(int32_t i, const Run& run, double range, const Visit& visit) const {
    const Vec3d from = points[i].position - run.shift;
    const int32_t itself = run.shift == Vec3d{} ? i : -1;
    for (int32_t j = run.first_point; j < count() && keys[j] <= run.last_key; ++j) {
      const Vec3d offset = points[j].position - from;
      const double distance2 = norm2(offset);
      if (distance2 < range * range && j != itself) visit(j, offset, distance2);
    }
  }
};

struct KeySearchPoints {
  ParticleView particles;
  Members members;
  SearchGrid grid;
  std::span<uint64_t> keys;
  std::span<int32_t> sources;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t slot = members.slot(particles.tag[i]);
    if (slot < 0) return;
    keys[slot] = grid.key_of(grid.wrapped(particles.position.load(i)));
    sources[slot] = i;
  }
};

struct GatherSearchPoints {
  ParticleView particles;
  SearchGrid grid;
  std::span<const int32_t> sources;
  std::span<const std::uint8_t> roles;  ///< By tag, or empty for both.
  std::span<SearchPoint> points;

  MOTE_HOST_DEVICE void operator()(int32_t k) const {
    const int32_t tag = particles.tag[sources[k]];
    points[k] = {grid.wrapped(particles.position.load(sources[k])), tag,
                 roles.empty() ? SearchPoint::center | SearchPoint::partner : roles[tag]};
  }
};

/// Sums, over the centres, the number of points in each one's cell.
struct SumCrowding {
  using Rule = Summed;
  CellListView list;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    if (!list.points[i].is_center()) return {};
    return {static_cast<double>(list.find(list.keys[i] + 1, i) - list.find(list.keys[i], 0))};
  }
};

}  // namespace mote
