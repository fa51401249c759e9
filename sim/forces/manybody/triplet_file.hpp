#pragma once

#include "sim/config/potential_files.hpp"

namespace mote {

/// A file of Stillinger-Weber or Tersoff parameters.
struct TripletFile {
  struct Entry {
    std::array<std::string, 3> elements;
    std::vector<double> values;
    std::string origin;
  };

  PotentialUnits units;
  bool names_gao_weber = false;  ///< That potential's files are laid out as Tersoff's are.
  std::vector<Entry> entries;
};

/// Throws InputError.
void read_potential(std::istream& input, const std::string& name, UnitSystem units, TripletFile& file);

}  // namespace mote
