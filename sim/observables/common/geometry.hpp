// The box, the volume and the ranges that observables go by.
#pragma once

#include "sim/engine/replica.hpp"

namespace mote {

/// The box whose edges have followed the material, for strains and displacements.
inline Box material_box(Replica replica) { return replica.unflipped_box(); }

/// What `volume` or `area` says, or else the box's.
double observed_volume(const ObservableConfig& settings, const Box& box);

/// The cube root of the starting volume for each particle.
double mean_spacing(const ObservableConfig& settings, const System& system);
/// `max` and `k_max`, or their defaults.
double rdf_range(const ObservableConfig& settings, const System& system);
double largest_wave_number(const ObservableConfig& settings, const System& system);

/// A profile's two ends: `min` and `max`, or else the box's faces.
std::array<double, 2> profile_range(const ObservableConfig& settings, const Box& box);

}  // namespace mote
