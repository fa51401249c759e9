#pragma once

#include "sim/model/system.hpp"

namespace mote {

/// These two tests allow for rounding, as after a rotation.
inline bool is_one_plane(double low, double high) {
  return high - low <= 1e-12 * std::max(1.0, std::abs(low));
}
inline bool leaves_plane(Vec3d velocity, int axis) {
  return std::abs(velocity[axis]) > 1e-12 * norm(velocity);
}

/// Makes the box of a two-dimensional system open along z and one unit thick, so that a volume is an area.
/// Throws KeyError unless the particles lie and move in one plane of constant z.
void flatten(System& system);

}  // namespace mote
