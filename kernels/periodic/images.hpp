// Positions in a periodic box that is not tilted.
#pragma once

#include "kernels/math/vec3.hpp"

namespace mote {

/// Multiplies each component by its own factor.
template <class T>
MOTE_HOST_DEVICE Vec3<T> scaled(Vec3<T> vector, Vec3<T> factors) {
  return {vector.x * factors.x, vector.y * factors.y, vector.z * factors.z};
}

MOTE_HOST_DEVICE Vec3d reciprocals(Vec3d vector) { return {1 / vector.x, 1 / vector.y, 1 / vector.z}; }

/// Returns the index of the cell that holds a position, among `cells` equal ones along each edge.
MOTE_HOST_DEVICE Vec3i cell_among(Vec3d edges, Vec3i cells) {
  Vec3i cell;
  MOTE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    cell[axis] = static_cast<int32_t>((edges[axis] - std::floor(edges[axis])) * cells[axis]);
    if (cell[axis] == cells[axis]) cell[axis] = 0;
  }
  return cell;
}

/// Returns the nearest image of a separation.
MOTE_HOST_DEVICE Vec3d nearest_image(Vec3d apart, Vec3d size, Vec3d per_edge) {
  const Vec3d edges = scaled(apart, per_edge);
  return apart - scaled({std::rint(edges.x), std::rint(edges.y), std::rint(edges.z)}, size);
}

}  // namespace mote
