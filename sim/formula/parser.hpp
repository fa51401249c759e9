#pragma once

#include <string_view>

#include "sim/formula/expressions.hpp"

namespace mote {

struct ParsedFormula {
  Expressions expressions;
  Expressions::Id energy = 0;
  std::vector<std::string> parameters;
};

/// An expression, then any definitions of names in it, as in "4 * e * (s^2 - s); s = (sigma / r)^6".
/// Throws InputError, with the column.
ParsedFormula parse_formula(std::string_view text);

}  // namespace mote
