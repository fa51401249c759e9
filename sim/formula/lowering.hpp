#pragma once

#include "sim/formula/expressions.hpp"

namespace mote {

struct LoweredFormula {
  FormulaProgram program;
  std::vector<Expressions::Id> constants;  ///< What the host works out for each pair of types, in double.
};

/// Differentiates, and leaves in the program only what depends on r. Throws InputError past a limit.
LoweredFormula lower_formula(Expressions& expressions, Expressions::Id energy);

}  // namespace mote
