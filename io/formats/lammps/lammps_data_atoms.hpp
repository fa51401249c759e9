// The Atoms section of a LAMMPS data file, whose columns depend on a style that the file need not name.
#pragma once

#include "io/formats/lammps/lammps_data_lines.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

struct AtomsSection {
  int64_t rows = 0;
  bool has_bonded = false;  ///< Whether the header counts any bonds, angles and so on.
  std::string_view title;   ///< The file's, which may name the style.
};

/// Starts on the section's first line. Throws InputError.
void read_data_atoms(DataLines& lines, const AtomsSection& section, const DataTypes& types, Structure& data);

}  // namespace mote
