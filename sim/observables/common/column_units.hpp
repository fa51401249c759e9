#pragma once

#include <string>

#include "sim/base/units.hpp"

namespace mote {

/// The unit of a column of the log, of an observable or of the particles. Empty for a pure number, and for
/// a column that Mote does not know.
std::string unit_of(std::string_view column, UnitSystem system);

/// Such as "pressure (bar)".
std::string label_of(std::string_view column, std::optional<UnitSystem> system);

}  // namespace mote
