// What potential files hold. Energies are as in the file, and `energy_unit` is its unit in the deck's.
#pragma once

#include <array>
#include <filesystem>
#include <functional>

#include "sim/named.hpp"

namespace mote {

/// It is read when first needed and then kept, so that a stored deck can be understood without its files.
template <class Contents>
struct PotentialFile {
  std::filesystem::path path;
  std::function<const Contents&()> contents;
};

struct EamFile {
  double energy_unit = 1;
  double distance_step = 0, density_step = 0, cutoff = 0;
  std::vector<std::string> elements;              ///< A funcfl file has one, which may have no name.
  std::vector<std::vector<double>> embedding;     ///< For each element.
  std::vector<std::vector<double>> density;       ///< At each element, from each.
  std::vector<std::vector<double>> r_times_pair;  ///< For each two.
  std::vector<double> charge;                     ///< A funcfl file's Z(r), in place of r_times_pair.
};

/// Stillinger-Weber or Tersoff.
struct TripletFile {
  struct Entry {
    std::array<std::string, 3> elements;
    std::vector<double> values;
    std::string origin;
  };

  double energy_unit = 1;
  std::vector<Entry> entries;
};

struct PairTableFile {
  struct Table {
    std::vector<double> distance, energy, force;
  };

  double energy_unit = 1;
  Named<Table> tables;
};

}  // namespace mote
