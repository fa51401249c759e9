// Units as other programs and people write them in files.
#pragma once

#include "sim/structure/structure.hpp"
#include "sim/text/quantity.hpp"

namespace mote {

/// Returns the size in SI of a unit like "au/day", "km s-1" or "1e10 Msun". Throws InputError.
double parse_unit(std::string_view text, Dimension dimension);
/// Also takes the spellings that files have, like "AU/d", "M_sun" and "kms". An unknown unit gives nothing.
std::optional<double> unit_in_file(std::string_view text, Dimension dimension);
/// Returns the size in elementary charges, which are also what an empty text means.
std::optional<double> charge_unit_in_file(std::string_view text);

/// Returns, in lower case, any system that a title or comment names, as in "units = real" or "in metal
/// units". It may be one of LAMMPS's that no deck can have.
std::string unit_system_in(std::string_view title);
/// Records that the file's numbers are in the system of this name, if it is not empty.
void state_unit_system(Structure& file, const std::string& name);

/// Reads JPL Horizons's line "Output units: AU-D".
UnitSizes horizons_units_in(std::string_view title);
struct MentionedUnits {
  bool has_expected = false;
  std::optional<std::string> other;
};

/// Finds the units of this dimension that a title speaks of. `expected` is a size in SI.
MentionedUnits units_mentioned_in(std::string_view title, Dimension dimension, double expected,
                                  UnitSystem deck);
/// This one expects degrees.
MentionedUnits angle_units_mentioned_in(std::string_view title);

/// Prose like "velocities in km/s" may be about anything, so a unit that is not the deck's is only a doubt.
void doubt_mentioned_units(Structure& file, std::string_view title, std::optional<UnitSystem> units,
                           const std::string& where);

/// Converts a file whose stated units are no system of ours to `wanted`, or else to the usual system for
/// their size.
void convert_stated_units(Structure& file, std::optional<UnitSystem> wanted);

}  // namespace mote
