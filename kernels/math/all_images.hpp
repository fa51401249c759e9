// Box::shortest() holds only well within half of a tilted box. A separation that may be longer needs this.
#pragma once

#include "kernels/math/box.hpp"

namespace mote {

/// Returns the kth of the 27 images about zero, with no shift along an axis that is open or does not count.
MOTE_HOST_DEVICE Vec3i image_beside(const Box& box, int k, Vec3d axes) {
  const auto along = [&](int axis, int digit) {
    return box.periodic(axis) && axes[axis] != 0 ? digit - 1 : 0;
  };
  return {along(0, k % 3), along(1, k / 3 % 3), along(2, k / 9)};
}

/// `axes` is 1 along each axis that counts, and 0 along the others.
MOTE_HOST_DEVICE double length2_along(Vec3d separation, Vec3d axes) {
  return norm2(Vec3d{separation.x * axes.x, separation.y * axes.y, separation.z * axes.z});
}

/// Returns the image of a separation that is shortest along these axes.
MOTE_HOST_DEVICE Vec3d nearest_of_all_images(const Box& box, Vec3d separation, Vec3d axes = {1, 1, 1}) {
  Vec3d best = box.shortest(separation);
  // No two images are nearer to each other than the least of the box's sizes.
  if (!box.tilted() || 4 * norm2(best) < square(std::fmin(box.size.x, std::fmin(box.size.y, box.size.z))))
    return best;
  // All axes count at first, since the others decide among images where an edge leans along these.
  MOTE_ROLLED
  for (int turn = 0; turn < 2; ++turn) {
    const Vec3d counted = turn == 0 ? Vec3d{1, 1, 1} : axes;
    for (bool has_moved = true; has_moved;) {
      const Vec3d from = best;
      MOTE_ROLLED
      for (int k = 0; k < 27; ++k) {
        const Vec3d other = from + box.shift(image_beside(box, k, counted));
        if (length2_along(other, counted) < length2_along(best, counted)) best = other;
      }
      has_moved = length2_along(best, counted) < length2_along(from, counted);
    }
  }
  return best;
}

}  // namespace mote
