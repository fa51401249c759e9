#pragma once

#include <cstdint>

namespace mote {

enum class Operation : std::uint8_t {
  r2,        ///< The squared distance.
  constant,  ///< The pair's constant number `a`.
  add,
  subtract,
  multiply,
  multiply_add,
  mask,  ///< a b, but zero where a is, even if b is infinite or undefined there.
  negate,
  reciprocal,
  reciprocal_sqrt,
  sqrt,
  exp,
  log,
  sin,
  cos,
  tanh,
  erf,
  erfc,
  abs,
  step,
  pow,
  min,
  max
};

}  // namespace mote
