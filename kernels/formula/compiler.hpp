// Compiles the tile kernel around a formula with NVRTC, from the same headers as the built-in kernels.
#pragma once

#include <array>
#include <string_view>

#include "kernels/formula/program.hpp"

namespace mote {

struct FormulaKernelSpec {
  int architecture = 0;  ///< 90 for compute capability 9.0.
  bool is_double = false, is_wide = false, is_mixture = false;
  bool is_small = false;  ///< It takes the sweep for small systems.
};

struct CompiledFormula {
  std::vector<char> image;             ///< Machine code, or PTX for the driver to compile.
  std::array<std::string, 2> kernels;  ///< Their names: without energies and virials, and with.
};

/// Needs NVRTC, but no GPU. Throws RunError.
CompiledFormula compile_formula(const FormulaProgram& program, const FormulaKernelSpec& spec);

/// Returns NVRTC's option for this card: its own machine code if NVRTC knows it, and otherwise the newest PTX
/// that the card can run. Throws RunError if there is none.
std::string architecture_option(int card, std::span<const int> known);

struct EmbeddedHeader {
  std::string_view name, text;
};

const std::vector<EmbeddedHeader>& kernel_headers();

}  // namespace mote
