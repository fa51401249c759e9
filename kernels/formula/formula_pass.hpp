#pragma once

#include "kernels/pair/pair_pass.hpp"

namespace mote {

struct FormulaProgram;

constexpr int max_formula_constants = 30;

/// Holds the parts of a user's formula that do not depend on r, for one pair of types. On a GPU, operator()
/// is generated from the program and compiled at run time. The CPU interprets the program instead.
template <class Real>
struct Formula {
  std::array<Real, max_formula_constants> constants;

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const;
};

template <class Real>
struct FormulaPass : PairPass<Truncated<Formula<Real>, Real>, Real> {
  const FormulaProgram* program = nullptr;
};

}  // namespace mote
