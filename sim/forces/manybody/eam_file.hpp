#pragma once

#include "sim/config/potential_files.hpp"

namespace mote {

struct EamFile {
  PotentialUnits units;
  double distance_step = 0, density_step = 0, cutoff = 0;
  std::vector<std::string> elements;              ///< A funcfl file has one, which may have no name.
  std::vector<double> masses;                     ///< For each element.
  std::vector<std::vector<double>> embedding;     ///< For each element.
  std::vector<std::vector<double>> density;       ///< At each element, from each.
  std::vector<std::vector<double>> r_times_pair;  ///< For each pair of elements.
  std::vector<double> charge;                     ///< A funcfl file's Z(r), in place of r_times_pair.
};

/// A file for the angular-dependent potential has two more tables for each pair of elements.
struct AdpFile : EamFile {
  std::vector<std::vector<double>> dipole, quadrupole;
};

/// Tells funcfl, setfl and Finnis-Sinclair files apart by their contents. Throws InputError.
void read_potential(std::istream& input, const std::string& name, UnitSystem units, EamFile& file);
void read_potential(std::istream& input, const std::string& name, UnitSystem units, AdpFile& file);

}  // namespace mote
