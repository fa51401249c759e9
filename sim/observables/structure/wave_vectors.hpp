#pragma once

#include <vector>

#include "kernels/math/box.hpp"

namespace mote {

/// The wave with so many periods along each edge.
Vec3d wave_vector(const Box& box, Vec3i periods);

/// The box's waves with low < |k| <= high, and one of each opposite pair: all, or an even spread of `most`.
/// Where z is open, they lie in the plane.
std::vector<Vec3i> waves_in_shell(const Box& box, double low, double high, size_t most);

}  // namespace mote
