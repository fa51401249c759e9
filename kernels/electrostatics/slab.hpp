// A slab repeats along two axes. Its mesh is over twice as thick as it is, and Coulomb's law is cut off
// halfway across that (Ismail-Beigi, Phys. Rev. B 73, 233103, 2006). No charge then feels another's image
// across the open axis, so nothing is left to correct.
#pragma once

#include "kernels/math/box.hpp"
#include "kernels/math/value_and_slope.hpp"

namespace mote {

struct OpenAxis {
  int32_t axis = -1;  ///< There is none if the box repeats along all three.
  double margin = 0;  ///< A charge may be this far outside the box.

  /// `reach` is the radius of the charges' clouds.
  static OpenAxis of(const Box& box, double reach) {
    for (int32_t axis = 0; axis < 3; ++axis) {
      if (!box.periodic(axis)) return {axis, reach / 2};
    }
    return {};
  }

  MOTE_HOST_DEVICE Box mesh_box(Box box) const {
    if (axis >= 0) box.size[axis] = 2 * (box.size[axis] + 4 * margin);
    return box;
  }

  MOTE_HOST_DEVICE bool holds(const Box& box, Vec3d position) const {
    return axis < 0 ||
           std::abs(position[axis] - box.origin[axis] - box.size[axis] / 2) <= box.size[axis] / 2 + margin;
  }

  /// Returns the factor on a mode of Coulomb's law, and its slope in the logarithm of the waves per length
  /// within the plane. The mode has `turns` waves across the mesh's thickness.
  template <class Real>
  MOTE_HOST_DEVICE static ValueAndSlope<Real> truncation(Real in_plane, int32_t turns, Real thickness) {
    const Real exponent = static_cast<Real>(half_turn) * in_plane * thickness;
    const Real left = std::exp(-exponent) * (turns % 2 == 0 ? 1 : -1);
    return {1 - left, left * exponent};
  }
};

}  // namespace mote
