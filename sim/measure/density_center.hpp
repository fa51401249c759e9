#pragma once

#include <array>
#include <span>

#include "sim/model/system.hpp"

namespace mote {

struct DensityCore {
  Vec3d center, velocity;
  double radius = 0, density = 0;
};

/// After Casertano & Hut (1985), from the density at each body's sixth neighbour: the centre is weighted by
/// density, and the radius by its square. Above 65,536 bodies a regular sample serves. With no mass, bodies
/// count as one each; with fewer than eight, it is their centre of mass.
DensityCore find_core(const System& bodies);

/// Holds indices, nearest first, and -1 where there are too few bodies.
using NearestBodies = std::array<int32_t, 6>;
std::vector<NearestBodies> nearest_bodies(std::span<const Vec3d> positions);

/// The masses, or ones if all are zero.
std::vector<double> weights_of(const System& bodies);
Vec3d weighted_mean(std::span<const Vec3d> values, std::span<const double> weights);

}  // namespace mote
