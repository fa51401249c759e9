// LAMMPS data files, in the atom styles atomic, charge, bond, angle, molecular and full.
#pragma once

#include "io/formats/common/file_format.hpp"
#include "io/support/output_file.hpp"
#include "sim/model/system.hpp"
#include "sim/structure/structure.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

constexpr std::string_view data_title_start = "LAMMPS data file from mote ";

/// The sections' names spell the kinds so, in the order of Topology::kinds().
constexpr std::array<std::string_view, 4> bonded_headings = {"Bond", "Angle", "Dihedral", "Improper"};

Structure read_lammps_data(LineReader& lines);

/// Writes the simplest atom style that holds the system. Masses and velocities may be empty.
void write_lammps_data(OutputFile& file, const System& system, const State& state,
                       const TextExtras& extras = {});

}  // namespace mote
