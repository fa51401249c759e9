// The words of a data file's coefficients, and the names of their styles.
#pragma once

#include <optional>
#include <string_view>

#include "kernels/core/errors.hpp"
#include "sim/model/topology.hpp"

namespace mote {

/// Finite numbers only. Takes a leading + and Fortran's D exponent.
std::optional<double> number_in(std::string_view word);
/// Throws InputError.
std::vector<double> numbers_in(std::span<const std::string> words);

/// In small letters, and without the ending of an accelerator package, which changes no formula.
std::string bare_style(std::string_view style);

/// A row's own style, which may be empty, and the words that follow it.
struct StyledRow {
  StyledRow(const FileCoefficients& section, const FileCoefficients::Row& row);

  std::string style;
  std::span<const std::string> words;
};

/// The name of a LAMMPS pair style, taken apart.
struct PairHint {
  enum class Ending { plain, switched, force_shifted, unsupported };

  explicit PairHint(std::string_view style);

  std::string core;  ///< The style with the same energy at short range: lj/cut for lj/charmm/coul/long.
  Ending ending = Ending::plain;
  bool is_charmm = false;  ///< Its rows may add two numbers for 1-4 pairs, and it mixes arithmetically.
  bool has_other_charges = false;  ///< They are screened, or sit elsewhere than on the atoms.
  bool has_charges = false;
};

}  // namespace mote
