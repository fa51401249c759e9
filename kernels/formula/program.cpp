#include "kernels/formula/program.hpp"

#include <fmt/format.h>

#include <array>

namespace mote {
namespace {

/// In the order of Operation.
constexpr std::array cuda_patterns = {"r2",
                                      "constants[{0}]",
                                      "v{0} + v{1}",
                                      "v{0} - v{1}",
                                      "v{0} * v{1}",
                                      "std::fma(v{0}, v{1}, v{2})",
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

}  // namespace

std::string cuda_source_of(const FormulaProgram& program) {
  std::string source =
      "template <class Real>\n"
      "MOTE_HOST_DEVICE mote::PairResult<Real> mote::Formula<Real>::operator()(Real r2) const {\n";
  size_t index = 0;
  for (const Instruction& step : program.instructions) {
    const char* pattern = cuda_patterns.at(static_cast<size_t>(step.operation));
    source += fmt::format("  const Real v{} = {};\n", index++,
                          fmt::format(fmt::runtime(pattern), step.a, step.b, step.c));
  }
  return source + fmt::format("  return {{v{}, v{}}};\n}}\n", program.energy, program.force_over_r);
}

}  // namespace mote
