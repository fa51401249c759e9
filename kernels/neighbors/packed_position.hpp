// A packed position is a particle as the pair kernels see it: a position and a type in one aligned record.
#pragma once

#include <type_traits>

#include "kernels/neighbors/cell_grid.hpp"

namespace mote {

/// Coordinates are integer multiples of a quantum, modulo 2^32. The difference of two nearby positions is
/// exact wherever they are, so accuracy depends on neither the size nor the offset of the box, and Newton's
/// third law holds exactly.
struct alignas(16) QuantizedPosition {
  Vec3<uint32_t> at;
  int32_t type = 0;

  MOTE_HOST_DEVICE static QuantizedPosition make(Vec3d position, int32_t type, const CellGrid& grid) {
    const Vec3d quanta = position * grid.quanta_per_length;
    return {Vec3<int64_t>{std::llrint(quanta.x), std::llrint(quanta.y), std::llrint(quanta.z)}.as<uint32_t>(),
            type};
  }

  /// Whole rounded edges are added, so that opposite images are exactly opposite.
  MOTE_HOST_DEVICE static Vec3<uint32_t> shift(Vec3i image, const Box& box, const CellGrid& grid) {
    Vec3<uint32_t> sum;
    for (int axis = 0; axis < 3; ++axis) {
      sum += make(box.edge(axis), 0, grid).at * static_cast<uint32_t>(image[axis]);
    }
    return sum;
  }

  /// Returns the unit of length of separation().
  MOTE_HOST_DEVICE static float unit(const CellGrid& grid) { return static_cast<float>(grid.quantum); }

  MOTE_HOST_DEVICE Vec3f separation(const QuantizedPosition& from) const {
    return (at - from.at).as<int32_t>().as<float>();
  }
};

struct alignas(16) ExactPosition {
  Vec3d at;
  int64_t type = 0;

  MOTE_HOST_DEVICE static ExactPosition make(Vec3d position, int32_t type, const CellGrid& /*grid*/) {
    return {position, type};
  }
  MOTE_HOST_DEVICE static Vec3d shift(Vec3i image, const Box& box, const CellGrid& /*grid*/) {
    return box.shift(image);
  }
  MOTE_HOST_DEVICE static double unit(const CellGrid& /*grid*/) { return 1; }
  MOTE_HOST_DEVICE Vec3d separation(const ExactPosition& from) const { return at - from.at; }
};

template <class Real>
using PackedPosition = std::conditional_t<std::is_same_v<Real, float>, QuantizedPosition, ExactPosition>;

}  // namespace mote
