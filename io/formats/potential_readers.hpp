// LAMMPS's potential files. Each reader throws InputError.
#pragma once

#include <istream>

#include "sim/forces/potential_files.hpp"
#include "sim/units.hpp"

namespace mote {

/// funcfl, setfl or Finnis-Sinclair, told apart by their contents.
void read_potential(std::istream& input, const std::string& name, UnitSystem units, EamFile& file);
void read_potential(std::istream& input, const std::string& name, UnitSystem units, TripletFile& file);
void read_potential(std::istream& input, const std::string& name, UnitSystem units, PairTableFile& file);

}  // namespace mote
