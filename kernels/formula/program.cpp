#include "kernels/formula/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernels/formula/scaled_number.hpp"

namespace mote {
namespace {

/// The patterns are in the order of Operation.
constexpr std::array cuda_patterns = {"r2",
                                      "constants[{0}]",
                                      "v{0} + v{1}",
                                      "v{0} - v{1}",
                                      "v{0} * v{1}",
                                      "std::fma(v{0}, v{1}, v{2})",
                                      "v{0} == 0 ? 0 : v{0} * v{1}",
                                      "-v{0}",
                                      "reciprocal(v{0})",
                                      "reciprocal_sqrt(v{0})",
                                      "::sqrt(v{0})",
                                      "::exp(v{0})",
                                      "::log(v{0})",
                                      "::sin(v{0})",
                                      "::cos(v{0})",
                                      "::tanh(v{0})",
                                      "::erf(v{0})",
                                      "::erfc(v{0})",
                                      "::fabs(v{0})",
                                      "v{0} < 0 ? 0 : 1",
                                      "::pow(v{0}, v{1})",
                                      "v{0} < v{1} ? v{0} : v{1}",
                                      "v{0} < v{1} ? v{1} : v{0}"};
static_assert(cuda_patterns.size() == static_cast<size_t>(Operation::max) + 1);

std::string scaled_cuda_source_of(const Instruction& step) {
  if (step.operation == Operation::r2) return "ScaledNumber::of(static_cast<double>(r2))";
  if (step.operation == Operation::constant)
    return fmt::format("ScaledNumber::of_constant(static_cast<double>(constants[{}]))", step.a);
  return fmt::format("scaled_operation(static_cast<Operation>({}), v{}, v{}, v{})",
                     static_cast<int>(step.operation), step.a, step.b, step.c);
}

/// Leaves every instruction's result in `values`.
template <class Real>
void run_plainly(const FormulaProgram& program, std::span<const Real> constants, Real r2,
                 std::vector<Real>& values) {
  values.assign(1, r2);
  for (const Instruction& step : std::span(program.instructions).subspan(1)) {
    const auto apply = [&](auto arithmetic) {
      return arithmetic(values[step.a], values[step.b], values[step.c]);
    };
    values.push_back(step.operation == Operation::constant ? constants[step.a]
                                                           : with_arithmetic<Real>(step.operation, apply));
  }
}

}  // namespace

template <class Real>
FormulaValue scaled_value_of(const FormulaProgram& program, std::span<const Real> constants, Real r2) {
  thread_local std::vector<ScaledNumber> values;
  values.assign(1, ScaledNumber::of(static_cast<double>(r2)));
  for (const Instruction& step : std::span(program.instructions).subspan(1)) {
    values.push_back(step.operation == Operation::constant
                         ? ScaledNumber::of_constant(static_cast<double>(constants[step.a]))
                         : scaled_operation(step.operation, values[step.a], values[step.b], values[step.c]));
  }
  return {values[program.energy].value(), values[program.force_over_r].value()};
}

template <class Real>
bool needs_scaling(const FormulaProgram& program, std::span<const Real> constants, double cutoff) {
  const auto is_finite = [](Real value) { return std::isfinite(value); };
  const auto is_off = [](Real plain, double right) {
    return !(std::abs(static_cast<double>(plain) - right) <= 1e-3 * std::abs(right) + 1e-30);
  };
  // The distances crowd towards zero, where powers of r change fastest, and stop at a thousandth of the
  // cutoff.
  constexpr int distances = 256;
  std::vector<Real> values;
  for (int index = 8; index <= distances; ++index) {
    const auto r2 = static_cast<Real>(std::pow(static_cast<double>(index) / distances, 4) * cutoff * cutoff);
    run_plainly(program, constants, r2, values);
    if (std::ranges::all_of(values, is_finite)) continue;
    const FormulaValue right = scaled_value_of(program, constants, r2);
    // No particle gets to where the force is this large, so a steep repulsion alone needs no scaling.
    constexpr double unreachable = 1e20;
    if (!(std::abs(right.energy) + std::abs(right.force_over_r) < unreachable)) continue;
    if (is_off(values[program.energy], right.energy) ||
        is_off(values[program.force_over_r], right.force_over_r))
      return true;
  }
  return false;
}

template FormulaValue scaled_value_of(const FormulaProgram&, std::span<const float>, float);
template FormulaValue scaled_value_of(const FormulaProgram&, std::span<const double>, double);
template bool needs_scaling(const FormulaProgram&, std::span<const float>, double);
template bool needs_scaling(const FormulaProgram&, std::span<const double>, double);

std::string cuda_source_of(const FormulaProgram& program) {
  const std::string heading =
      "template <class Real>\n"
      "MOTE_HOST_DEVICE mote::PairResult<Real> mote::Formula<Real>::operator()(Real r2) const {\n";
  std::string body;
  size_t index = 0;
  for (const Instruction& step : program.instructions) {
    const char* pattern = cuda_patterns.at(static_cast<size_t>(step.operation));
    body += fmt::format("  const {} v{} = {};\n", program.is_scaled ? "ScaledNumber" : "Real", index++,
                        program.is_scaled ? scaled_cuda_source_of(step)
                                          : fmt::format(fmt::runtime(pattern), step.a, step.b, step.c));
  }
  if (!program.is_scaled)
    return fmt::format("{}{}  return {{v{}, v{}}};\n}}\n", heading, body, program.energy,
                       program.force_over_r);
  // Inlined into the unrolled loops of the pair kernel, this body would take NVRTC a minute.
  return fmt::format(
      "#include \"kernels/formula/scaled_number.hpp\"\n"
      "namespace mote {{\n"
      "template <class Real>\n"
      "__device__ __noinline__ PairResult<Real> scaled_formula(const Real* constants, Real r2) {{\n"
      "{}  return {{static_cast<Real>(v{}.value()), static_cast<Real>(v{}.value())}};\n}}\n}}\n"
      "{}  return scaled_formula(&constants[0], r2);\n}}\n",
      body, program.energy, program.force_over_r, heading);
}

}  // namespace mote
