// The built-in molecules, each with its masses, charges and Lennard-Jones coefficients.
#pragma once

#include "sim/structure/structure.hpp"

namespace mote {

/// 1 g/cm^3, in g/mol for each cubic angstrom.
constexpr double liquid_water_density = si::avogadro * 1e-24;

Structure water_molecule(WaterModel model, const Units& units);

/// Adds the type MW as the last, and the rule that puts it at O + weight (H1 - O) + weight (H2 - O).
void add_water_site_types(Structure& part, double weight);
/// The atoms are the site, the oxygen and the hydrogens.
void add_water_site(Structure& part, std::array<int32_t, 4> atoms);

enum class Ion { sodium, potassium, chloride };

/// The ion has the coefficients that Joung & Cheatham (2008) fitted to this water, or for one with four sites
/// to TIP4P-Ew.
Structure single_ion(Ion ion, WaterModel model, const Units& units);

/// The names of the built-in types that this deck's parts may bring.
std::vector<std::string> built_in_types(const Config& config);

/// Whether a type's name and sigma are those of built-in water or of one of its ions.
bool is_built_in_vdw(const Coefficients::Row& given);

}  // namespace mote
