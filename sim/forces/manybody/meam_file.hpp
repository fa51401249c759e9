// MEAM's two files, as LAMMPS has them: a library of elements, and the parameters of one alloy.
#pragma once

#include "sim/config/potential_files.hpp"

namespace mote {

struct MeamLibrary {
  struct Entry {
    std::string name, lattice, origin;
    double neighbors = 0, atomic_number = 0, mass = 0, alpha = 0;
    std::array<double, 4> decays{};
    double constant = 0, cohesion = 0, scale = 0;
    std::array<double, 4> weights{};
    double density = 0, form = 0;
  };

  PotentialUnits units;
  std::vector<Entry> entries;  ///< Of several with one name, only the first is kept.
};

struct MeamParameters {
  struct Line {
    std::string key;              ///< In lower case.
    std::vector<size_t> indices;  ///< From zero.
    double number = 0;
    std::string lattice, origin;
  };

  std::vector<Line> lines;
  std::optional<UnitSystem> stated_units;
};

/// These throw InputError.
void read_potential(std::istream& input, const std::string& name, UnitSystem units, MeamLibrary& file);
void read_potential(std::istream& input, const std::string& name, UnitSystem units, MeamParameters& file);

}  // namespace mote
