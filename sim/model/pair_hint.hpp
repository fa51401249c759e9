// The names of LAMMPS's styles, which files and the key `file_style` use.
#pragma once

#include <string>
#include <string_view>

namespace mote {

/// Returns the style in lower case, without an accelerator package's ending, which changes no formula.
std::string bare_style(std::string_view style);

/// A topology file gives its Lennard-Jones coefficients one of these two styles, which say how they mix.
constexpr const char* arithmetic_lj_style = "lj/arithmetic";
constexpr const char* geometric_lj_style = "lj/geometric";

/// The name of a LAMMPS pair style, taken apart.
struct PairHint {
  enum class Ending { plain, switched, charmm_force, gromacs_force, force_shifted, unsupported };

  explicit PairHint(std::string_view style);

  std::string core;  ///< The style with the same energy at short range: lj/cut for lj/charmm/coul/long.
  Ending ending = Ending::plain;
  bool is_charmm = false;  ///< Its rows may add two numbers for 1-4 pairs, and it mixes arithmetically.
  bool has_other_charges = false;  ///< They are screened, or sit elsewhere than on the atoms.
  bool has_charges = false;
  bool states_mixing = false;
};

}  // namespace mote
