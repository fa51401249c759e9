// A program is a formula as straight-line arithmetic. It holds operations, and none of the user's text.
#pragma once

#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "kernels/formula/operation.hpp"

namespace mote {

/// The operands a, b and c index earlier instructions.
struct Instruction {
  Operation operation = Operation::r2;
  int a = 0, b = 0, c = 0;
};

struct FormulaProgram {
  std::vector<Instruction> instructions;
  int energy = 0, force_over_r = 0;
  bool is_scaled = false;  ///< It is worked out in ScaledNumber, which is slower.
};

/// Calls use(f), where f(a, b, c) is the operation, so that a loop inside `use` has no branch.
template <class Real, class Use>
auto with_arithmetic(Operation operation, const Use& use) {
  const auto unary = [&](auto f) { return use([f](Real a, Real, Real) { return f(a); }); };
  const auto binary = [&](auto f) { return use([f](Real a, Real b, Real) { return f(a, b); }); };
  switch (operation) {
    case Operation::add:
      return binary([](Real a, Real b) { return a + b; });
    case Operation::subtract:
      return binary([](Real a, Real b) { return a - b; });
    case Operation::multiply:
      return binary([](Real a, Real b) { return a * b; });
    case Operation::multiply_add:
      return use([](Real a, Real b, Real c) { return std::fma(a, b, c); });
    case Operation::mask:
      return binary([](Real a, Real b) { return a == 0 ? Real{0} : a * b; });
    case Operation::negate:
      return unary([](Real a) { return -a; });
    case Operation::reciprocal:
      return unary([](Real a) { return 1 / a; });
    case Operation::reciprocal_sqrt:
      return unary([](Real a) { return 1 / std::sqrt(a); });
    case Operation::sqrt:
      return unary([](Real a) { return std::sqrt(a); });
    case Operation::exp:
      return unary([](Real a) { return std::exp(a); });
    case Operation::log:
      return unary([](Real a) { return std::log(a); });
    case Operation::sin:
      return unary([](Real a) { return std::sin(a); });
    case Operation::cos:
      return unary([](Real a) { return std::cos(a); });
    case Operation::tanh:
      return unary([](Real a) { return std::tanh(a); });
    case Operation::erf:
      return unary([](Real a) { return std::erf(a); });
    case Operation::erfc:
      return unary([](Real a) { return std::erfc(a); });
    case Operation::abs:
      return unary([](Real a) { return std::abs(a); });
    case Operation::step:
      return unary([](Real a) { return a < 0 ? Real{0} : Real{1}; });
    case Operation::pow:
      return binary([](Real a, Real b) { return std::pow(a, b); });
    case Operation::min:
      return binary([](Real a, Real b) { return a < b ? a : b; });
    case Operation::max:
      return binary([](Real a, Real b) { return a < b ? b : a; });
    case Operation::r2:
    case Operation::constant:
      break;
  }
  return unary([](Real a) { return a; });
}

struct FormulaValue {
  double energy, force_over_r;
};

/// Evaluates the program for one pair, in ScaledNumber.
template <class Real>
FormulaValue scaled_value_of(const FormulaProgram& program, std::span<const Real> constants, Real r2);

/// Whether an infinity or NaN among the parts would spoil a result that is itself within Real's range, at
/// some distance up to the cutoff.
template <class Real>
bool needs_scaling(const FormulaProgram& program, std::span<const Real> constants, double cutoff);

/// Returns the definition of Formula::operator() in CUDA C++.
std::string cuda_source_of(const FormulaProgram& program);

}  // namespace mote
