#pragma once

#include "kernels/math/vec3.hpp"
#include "sim/comm/id_range.hpp"

namespace mote {

/// The middle of points along one edge of a periodic box, in fractions of that edge.
struct PeriodicMiddle {
  /// This is opposite the widest gap. With no gap it is the mean, which alone would mistake the outside of a
  /// large ring for its inside.
  double place;
  double mean;   ///< Of the fractions taken as angles.
  double order;  ///< The length of that mean: 1 for a point, and 0 for an even spread.
  bool has_gap;

  /// Points that are spread evenly have no middle.
  bool is_clear() const { return has_gap || order > 0.2; }
};

/// Takes fractional coordinates, of any images. Those of all the id ranges count.
std::array<PeriodicMiddle, 3> periodic_middles(std::span<const Vec3d> points, const IdRange& id_range = {});

}  // namespace mote
