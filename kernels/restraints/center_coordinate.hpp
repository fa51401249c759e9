#pragma once

#include "kernels/bonded/torsion.hpp"
#include "kernels/math/all_images.hpp"

namespace mote {

/// A distance between two centres, an angle among three, or a torsion among four. Angles are in radians.
struct CenterCoordinate {
  double value = 0;
  std::array<Vec3d, 4> gradient{};
  std::array<Vec3d, 4> from_first{};  ///< Each centre's place, by way of the nearest images.

  /// `axes` is 1 along each axis that a distance takes in. Along a single axis, a distance has a sign.
  MOTE_HOST_DEVICE CenterCoordinate(const std::array<Vec3d, 4>& centers, int32_t count, Vec3d axes,
                                    const Box& box) {
    std::array<Vec3d, 3> arms{};
    for (int32_t k = 0; k < 3; ++k) {
      if (k + 1 < count) arms[k] = nearest_of_all_images(box, centers[k + 1] - centers[k], axes);
      from_first[k + 1] = from_first[k] + arms[k];
    }
    if (count == 2) {
      const Vec3d d{arms[0].x * axes.x, arms[0].y * axes.y, arms[0].z * axes.z};
      const bool is_signed = norm2(axes) == 1;
      value = is_signed ? dot(d, axes) : norm(d);
      gradient[1] = is_signed ? axes : d * (value > 0 ? 1 / value : 0);
      gradient[0] = gradient[1] * -1;
    } else if (count == 3) {
      const Vec3d normal = cross(arms[1], arms[0]);
      const double per_area = norm(normal) > 0 ? 1 / norm(normal) : 0;
      value = std::atan2(norm(normal), -dot(arms[0], arms[1]));
      gradient[0] = cross(normal, arms[0]) * (per_area / norm2(arms[0]));
      gradient[2] = cross(normal, arms[1]) * (per_area / norm2(arms[1]));
      gradient[1] = (gradient[0] + gradient[2]) * -1;
    } else {
      const TorsionAngle<double> angle{arms[0], arms[1], arms[2]};
      value = angle.phi();
      for (int k = 0; k < 4; ++k) gradient[k] = angle.result(0, 1).on(k);
    }
  }

  /// A signed distance goes to the image that is nearest this target, so that it does not jump at half the
  /// box.
  MOTE_HOST_DEVICE void take_image_near(double target, Vec3d axes, const Box& box) {
    for (int axis = 0; axis < 3; ++axis) {
      if (norm2(axes) != 1 || axes[axis] == 0 || !box.periodic(axis)) continue;
      const double images = std::rint((value - target) / box.size[axis]);
      value -= images * box.size[axis];
      from_first[1] -= box.edge(axis) * images;
    }
  }
};

}  // namespace mote
