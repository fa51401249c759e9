// The periodic table.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "sim/base/units.hpp"

namespace mote {

struct Element {
  std::string_view symbol;
  double mass = 0;  ///< In g/mol.
};

/// Spelled as chemists do, since CA and HO are usually not calcium and holmium.
std::optional<Element> element_named(std::string_view symbol);
std::optional<Element> element_in_any_case(std::string_view symbol);
/// Whether it means its element even among other names. C and W are names of beads too, and Os of an oxygen.
bool is_unmistakable_symbol(std::string_view symbol);
std::optional<Element> element_numbered(std::int64_t atomic_number);
/// Close enough to allow for rounding, but not to take a united CH2 for nitrogen.
std::optional<Element> element_weighing(double mass);

}  // namespace mote
