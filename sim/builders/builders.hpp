// Builders make a part and modifiers change one. All throw InputError for what they cannot do.
#pragma once

#include <span>

#include "sim/builders/structure.hpp"
#include "sim/config.hpp"

namespace mote {

/// `mean_mass` turns a mass density into a number density.
Structure build_lattice(const LatticeConfig& lattice, std::optional<double> mean_mass);

/// An isotropic sphere in equilibrium, at rest about the origin. The config must be complete.
Structure build_plummer(const PlummerConfig& plummer, double gravitational_constant, PartRandom random);

/// Throws unless a system of this many particles is allowed, and could fit in this machine's memory.
void check_particle_count(double count);

/// Gives each type its exact share of the particles, at random.
void assign_types(Structure& part, const TypeMixture& mixture, PartRandom random);

/// Tiles the box with copies. Each copy's ids follow the largest of the copy before.
void replicate(Structure& part, Vec3<int64_t> copies);

/// Gaussian velocities with no net momentum and exactly this temperature, for 3N - 3 degrees of freedom.
void draw_velocities(std::span<Vec3d> velocity, std::span<const double> mass, double temperature,
                     const Units& units, PartRandom random);

/// Subtracts the mass-weighted mean.
void remove_mean(std::span<Vec3d> values, std::span<const double> mass);

}  // namespace mote
