// The deck that Mote's own files carry, and what a reader learns from it.
#pragma once

#include "sim/config/config.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

/// Fills in the types and units of a file that Mote wrote, from its type names and its deck.
/// The deck also stands in for a note that is empty. Call it once the structure has its box and its step.
void describe_own_structure(Structure& structure, const std::vector<std::string>& type_names,
                            const std::string& deck, const std::string& note);

/// This text stands for the deck in a file that was converted, and not written by a run.
std::string deck_of_units_alone(UnitSystem units);
/// Parses the deck that a file holds, which may give only the units.
Config config_in_file(const std::string& deck);

}  // namespace mote
