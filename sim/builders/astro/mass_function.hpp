#pragma once

#include "sim/builders/parts/builders.hpp"

namespace mote {

/// Reduced units have no scale, so there a mass function counts in solar masses.
inline double solar_mass_in(const Units& units) { return units.si ? si::solar_mass / units.si->mass : 1; }

/// Returns each body's mass before any scaling. With no mass function, all are one.
std::vector<double> draw_masses(const SphereConfig& sphere, const GravitySetting& setting);

/// Scales the masses to the total, if there is one, and returns what they then add up to.
double scale_masses(std::span<double> masses, std::optional<double> total);

}  // namespace mote
