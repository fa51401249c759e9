#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "kernels/math/box.hpp"

namespace mote {

/// Points by cell, with no table of the empty ones.
class PointGrid {
 public:
  PointGrid(const Box& box, std::span<const Vec3d> points, double reach)
      : box_(box), points_(points.begin(), points.end()), reach_(reach) {
    for (int axis = 0; axis < 3; ++axis) {
      const double across = box.perpendicular_width(axis) / reach;
      cells_[axis] = box.periodic(axis) ? std::max(1.0, std::floor(across)) : across;
      span_[axis] = static_cast<int32_t>(std::ceil(cells_[axis] / across));
    }
    for (int32_t k = 0; k < std::ssize(points_); ++k) {
      points_[k] -= box.shift(box.image_of(points_[k]));
      Vec3i image;
      members_[wrapped(cell_of(points_[k]), image)].push_back(k);
    }
  }

  Vec3d at(int32_t k) const { return points_[k]; }

  /// Calls visit(other, its image) for each within reach of a point in the box.
  template <class Visit>
  void for_each_near(Vec3d point, const Visit& visit) const {
    const Vec3i own_cell = cell_of(point);
    const Vec3i side = span_ + span_ + Vec3i{1, 1, 1};
    for (int32_t step = 0; step < side.x * side.y * side.z; ++step) {
      Vec3i image;
      const Vec3i cell =
          own_cell - span_ + Vec3i{step % side.x, step / side.x % side.y, step / side.x / side.y};
      const auto found = members_.find(wrapped(cell, image));
      if (found == members_.end()) continue;
      const Vec3d seen = point - box_.shift(image);
      for (const int32_t other : found->second) {
        if (norm2(points_[other] - seen) < square(reach_)) visit(other, image);
      }
    }
  }

  /// Returns nothing if none is within reach. The point may be in any image of the box.
  std::optional<int32_t> nearest_to(Vec3d point) const {
    point -= box_.shift(box_.image_of(point));
    std::optional<int32_t> nearest;
    double least2 = INFINITY;
    for_each_near(point, [&](int32_t other, Vec3i image) {
      if (const double distance2 = norm2(points_[other] + box_.shift(image) - point); distance2 < least2)
        std::tie(nearest, least2) = std::pair(other, distance2);
    });
    return nearest;
  }

 private:
  using Cell = std::array<int32_t, 3>;

  Vec3i cell_of(Vec3d point) const {
    const Vec3d edges = box_.fractional(point);
    Vec3i cell;
    for (int axis = 0; axis < 3; ++axis) {
      const double index = std::floor(edges[axis] * cells_[axis]);
      cell[axis] = static_cast<int32_t>(box_.periodic(axis) ? std::clamp(index, 0.0, cells_[axis] - 1)
                                                            : std::clamp(index, -1e9, 1e9));
    }
    return cell;
  }

  Cell wrapped(Vec3i cell, Vec3i& image) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (!box_.periodic(axis)) continue;
      image[axis] = static_cast<int32_t>(std::floor(cell[axis] / cells_[axis]));
      cell[axis] -= image[axis] * static_cast<int32_t>(cells_[axis]);
    }
    return {cell.x, cell.y, cell.z};
  }

  Box box_;
  std::vector<Vec3d> points_;
  double reach_;
  Vec3d cells_;
  Vec3i span_;
  std::map<Cell, std::vector<int32_t>> members_;
};

}  // namespace mote
