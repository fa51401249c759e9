#pragma once

#include "kernels/math/vec3.hpp"

namespace mote {

enum class Boundary : std::uint8_t { open, periodic };

/// A triclinic cell with edges (lx, 0, 0), (xy, ly, 0) and (xz, yz, lz). Along an axis that is not
/// periodic the edge only gives a direction: particles may be anywhere.
struct Box {
  Vec3d origin;
  Vec3d size{1, 1, 1};
  double xy = 0, xz = 0, yz = 0;
  Vec3<Boundary> boundary;

  MOTE_HOST_DEVICE bool periodic(int axis) const { return boundary[axis] == Boundary::periodic; }
  MOTE_HOST_DEVICE bool fully_periodic() const { return periodic(0) && periodic(1) && periodic(2); }
  MOTE_HOST_DEVICE bool any_periodic() const { return periodic(0) || periodic(1) || periodic(2); }
  MOTE_HOST_DEVICE bool tilted() const { return xy != 0 || xz != 0 || yz != 0; }
  MOTE_HOST_DEVICE double volume() const { return size.x * size.y * size.z; }

  MOTE_HOST_DEVICE Vec3d edge(int axis) const {
    return axis == 0 ? Vec3d{size.x, 0, 0} : axis == 1 ? Vec3d{xy, size.y, 0} : Vec3d{xz, yz, size.z};
  }

  /// Returns the distance between the two faces that this edge joins.
  MOTE_HOST_DEVICE double perpendicular_width(int axis) const {
    return volume() / norm(cross(edge((axis + 1) % 3), edge((axis + 2) % 3)));
  }

  /// Converts a displacement from fractional to Cartesian coordinates. in_edges() is the inverse.
  MOTE_HOST_DEVICE Vec3d along_edges(Vec3d s) const {
    return {s.x * size.x + s.y * xy + s.z * xz, s.y * size.y + s.z * yz, s.z * size.z};
  }

  MOTE_HOST_DEVICE Vec3d in_edges(Vec3d displacement) const {
    const double c = displacement.z / size.z;
    const double b = (displacement.y - c * yz) / size.y;
    return {(displacement.x - b * xy - c * xz) / size.x, b, c};
  }

  MOTE_HOST_DEVICE Vec3d fractional(Vec3d position) const { return in_edges(position - origin); }

  /// Which periodic copy of the box holds this position.
  MOTE_HOST_DEVICE Vec3i image_of(Vec3d position) const {
    const Vec3d s = fractional(position);
    Vec3i image;
    for (int axis = 0; axis < 3; ++axis) {
      if (periodic(axis)) image[axis] = static_cast<int32_t>(std::floor(s[axis]));
    }
    return image;
  }

  MOTE_HOST_DEVICE Vec3d shift(Vec3i image) const { return along_edges(image.as<double>()); }

  /// Returns the shift to subtract for the minimum image of a separation that is well under half the box.
  MOTE_HOST_DEVICE Vec3i nearest_image(Vec3d separation) const {
    const double twice2 = 4 * norm2(separation);
    if (twice2 < square(size.x) && twice2 < square(size.y) && twice2 < square(size.z)) return {};
    const Vec3d s = in_edges(separation);
    Vec3i image;
    for (int axis = 0; axis < 3; ++axis) {
      if (periodic(axis)) image[axis] = static_cast<int32_t>(std::round(s[axis]));
    }
    return image;
  }

  MOTE_HOST_DEVICE Vec3d shortest(Vec3d separation) const {
    const Vec3i image = nearest_image(separation);
    return image == Vec3i{} ? separation : separation - shift(image);
  }

  /// Multiplies each edge by its factor.
  MOTE_HOST_DEVICE void stretch(Vec3d factor) {
    size = {size.x * factor.x, size.y * factor.y, size.z * factor.z};
    xy *= factor.y;
    xz *= factor.z;
    yz *= factor.z;
  }
};

}  // namespace mote
