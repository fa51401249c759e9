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

/// The symbol must be spelled as chemists do, since CA and HO are usually not calcium and holmium.
std::optional<Element> element_named(std::string_view symbol);
std::optional<Element> element_in_any_case(std::string_view symbol);
/// Whether a symbol means its element even among other names. C and W also name beads, and Os an oxygen.
bool is_unmistakable_symbol(std::string_view symbol);
/// The symbol must be an element's.
int atomic_number(std::string_view symbol);
std::optional<Element> element_numbered(std::int64_t atomic_number);
/// The match allows for rounding, but does not take a united CH2 for nitrogen.
std::optional<Element> element_weighing(double mass);

}  // namespace mote
