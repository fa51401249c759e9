// Bringing the numbers of a file into a deck's units.
#pragma once

#include "sim/structure/structure.hpp"

namespace mote {

/// The sizes are empty for reduced units.
UnitSizes sizes_of(UnitSystem units);
/// Allows for constants that have been rounded.
bool is_same_unit(double a, double b);

/// The usual system for numbers in these units: that of atoms, of planets or of galaxies.
UnitSystem usual_system_for(const UnitSizes& sizes);
/// Readers call this. What has no size in `from` stays as it is, and so does everything if `to` is reduced.
void convert_units(Structure& file, const UnitSizes& from, UnitSystem to);

/// Finishes what the reader began, with the part's `units`. Throws InputError where the two disagree, or
/// leave the numbers with no meaning in the deck's.
void resolve_units(Structure& file, const std::optional<FileUnitsConfig>& given, const Config& config);

/// A file with coefficients cannot be converted.
bool has_coefficients(const Structure& file);

}  // namespace mote
