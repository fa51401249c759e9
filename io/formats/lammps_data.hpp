// LAMMPS data files in the atomic style.
#pragma once

#include "io/output_file.hpp"
#include "io/text_input.hpp"
#include "sim/builders/structure.hpp"
#include "sim/system.hpp"

namespace mote {

Structure read_lammps_data(LineReader& lines);

/// Throws InputError for a system that the format cannot hold.
void check_lammps_data_fits(const System& system);
void write_lammps_data(OutputFile& file, const System& system, const State& state);

}  // namespace mote
