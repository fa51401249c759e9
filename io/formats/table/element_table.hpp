// Tables of orbital elements, as JPL's small-body database and Horizons give them.
#pragma once

#include "sim/structure/structure.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

/// Whether a line names an eccentricity and an orbit's size, or opens the records of a Horizons page.
bool begins_element_table(std::string_view line);

/// The present line must begin the table, and `titles` has the lines before. The bodies are about the origin,
/// in `units` or else in solar units.
Structure read_element_table(LineReader& lines, std::string_view titles, std::optional<UnitSystem> units);

}  // namespace mote
