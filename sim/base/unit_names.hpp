// The unit systems as decks, files and the command line spell them.
#pragma once

#include <string>
#include <vector>

#include "sim/base/units.hpp"

namespace mote {

/// In the order of UnitSystem.
const std::vector<std::string>& unit_system_names();
std::string name_of(UnitSystem units);
std::optional<UnitSystem> unit_system_named(std::string_view name);

}  // namespace mote
