// LAMMPS's potential files. Each reader throws InputError.
#pragma once

#include <istream>

#include "sim/base/units.hpp"
#include "sim/config/potential_files.hpp"

namespace mote {

/// funcfl, setfl or Finnis-Sinclair, told apart by their contents.
void read_potential(std::istream& input, const std::string& name, UnitSystem units, EamFile& file);
void read_potential(std::istream& input, const std::string& name, UnitSystem units, TripletFile& file);
void read_potential(std::istream& input, const std::string& name, UnitSystem units, PairTableFile& file);

}  // namespace mote
