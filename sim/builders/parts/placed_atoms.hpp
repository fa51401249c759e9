#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "kernels/math/box.hpp"

namespace mote {

/// Spheres in a periodic box, by cell, for asking how much room is left at a place.
class PlacedAtoms {
 public:
  /// `reach` is the most that two radii add up to, and `count` about how many there will be.
  PlacedAtoms(const Box& box, double reach, double count) : box_(box) {
    const double width = std::max(reach, std::cbrt(box.volume() / std::max(count, 1.0)));
    for (int axis = 0; axis < 3; ++axis)
      cells_[axis] = static_cast<int32_t>(std::clamp(box.perpendicular_width(axis) / width, 1.0, 1024.0));
    newest_.assign(static_cast<size_t>(cells_.x) * cells_.y * cells_.z, -1);
  }

  void add(Vec3d at, double radius) {
    at -= box_.shift(box_.image_of(at));
    const auto index = static_cast<int32_t>(spheres_.size());
    spheres_.push_back({at, radius, std::exchange(newest_[index_of(cell_of(at))], index)});
  }

  /// How deep a sphere here would go into the others, at worst; zero if it is clear of them.
  double overlap(Vec3d at, double radius) const {
    at -= box_.shift(box_.image_of(at));
    const Vec3i own_cell = cell_of(at);
    double deepest = 0;
    for (int step = 0; step < 27; ++step) {
      Vec3i cell = own_cell + Vec3i{step % 3 - 1, step / 3 % 3 - 1, step / 9 - 1};
      Vec3i image;
      for (int axis = 0; axis < 3; ++axis) {
        image[axis] = cell[axis] < 0 ? -1 : cell[axis] / cells_[axis];
        cell[axis] -= image[axis] * cells_[axis];
      }
      const Vec3d seen = at - box_.shift(image);
      for (int32_t k = newest_[index_of(cell)]; k >= 0; k = spheres_[k].older) {
        const double touching = radius + spheres_[k].radius;
        const double distance2 = norm2(seen - spheres_[k].at);
        if (distance2 < square(touching)) deepest = std::max(deepest, touching - std::sqrt(distance2));
      }
    }
    return deepest;
  }

 private:
  struct Sphere {
    Vec3d at;
    double radius;
    int32_t older;  ///< In the same cell.
  };

  Vec3i cell_of(Vec3d at) const {
    const Vec3d edges = box_.fractional(at);
    Vec3i cell;
    for (int axis = 0; axis < 3; ++axis)
      cell[axis] = std::clamp(static_cast<int32_t>(edges[axis] * cells_[axis]), 0, cells_[axis] - 1);
    return cell;
  }
  size_t index_of(Vec3i cell) const {
    return cell.x + cells_.x * (cell.y + static_cast<size_t>(cells_.y) * cell.z);
  }

  Box box_;
  Vec3i cells_;
  std::vector<int32_t> newest_;
  std::vector<Sphere> spheres_;
};

}  // namespace mote
