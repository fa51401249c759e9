// The box that a builder fills.
#pragma once

#include "kernels/math/box.hpp"
#include "sim/config/part_config.hpp"

namespace mote {

/// Throws InputError for a mass density with no mean mass.
double number_density(const Density& density, std::optional<double> mean_mass);

/// A box at the origin for this many particles. Throws InputError.
Box box_for(const RoomConfig& room, double count, std::optional<double> mean_mass);

/// Periodic along the axes that the deck lists, or else along all.
Vec3<Boundary> boundaries_of(const BoxConfig& wanted);

}  // namespace mote
