// LAMMPS data files, in the atom styles atomic, charge, bond, angle, molecular and full.
#pragma once

#include "io/support/output_file.hpp"
#include "sim/model/system.hpp"
#include "sim/structure/structure.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

constexpr int64_t max_bonded_types = 100'000;

constexpr std::string_view data_title_start = "LAMMPS data file from mote ";

/// In the order of Topology::kinds(), as a section's name spells them.
constexpr std::array<std::string_view, 4> bonded_headings = {"Bond", "Angle", "Dihedral", "Improper"};

Structure read_lammps_data(LineReader& lines);

/// What a conversion passes on and a run does not, since its deck may have replaced the file's values.
struct DataFileExtras {
  bool has_coefficients = false;
  std::vector<std::optional<double>> type_masses;  ///< For the types that have no particles.
};

/// The kinds of coefficients that only some types have. The format cannot hold those.
std::vector<std::string> partial_coefficients(const System& system);
/// Throws InputError for a system that the format cannot hold.
void check_lammps_data_fits(const System& system);
/// In the simplest style that holds the system. Masses and velocities may be empty.
void write_lammps_data(OutputFile& file, const System& system, const State& state,
                       const DataFileExtras& extras = {});

}  // namespace mote
