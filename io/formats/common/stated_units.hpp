// Units as other programs and people write them in files.
#pragma once

#include "sim/structure/structure.hpp"
#include "sim/text/quantity.hpp"

namespace mote {

/// The size in SI of a unit like "au/day", "km s-1" or "1e10 Msun". Throws InputError.
double parse_unit(std::string_view text, Dimension dimension);
/// The same, with the other spellings that files have, like "AU/d", "M_sun" and "kms". Empty if it is
/// unknown.
std::optional<double> unit_in_file(std::string_view text, Dimension dimension);
/// In elementary charges. No unit at all means those.
std::optional<double> charge_unit_in_file(std::string_view text);

/// The system that a title or comment names, as in "units = real" or "in metal units", in lower case. It may
/// be one of LAMMPS's that no deck can have. Empty if there is none.
std::string unit_system_in(std::string_view title);
/// Records that the file's numbers are in the system of this name, if it is not empty.
void state_unit_system(Structure& file, const std::string& name);

/// From the line "Output units: AU-D" of JPL Horizons.
UnitSizes horizons_units_in(std::string_view title);
/// Prose like "velocities in km/s" may be about anything, so a unit that is not the deck's is only a doubt.
void doubt_mentioned_units(Structure& file, std::string_view title, std::optional<UnitSystem> units,
                           const std::string& where);

/// For a file with stated units that are no system of ours: converts it to `wanted`, or else to the usual
/// system for their size.
void convert_stated_units(Structure& file, std::optional<UnitSystem> wanted);

}  // namespace mote
