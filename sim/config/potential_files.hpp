// What potential files hold. Energies are as in the file.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>

#include "sim/base/named.hpp"
#include "sim/base/units.hpp"

namespace mote {

/// It is read when first needed and then kept, so that a stored deck can be understood without its files.
template <class Contents>
struct PotentialFile {
  std::filesystem::path path;
  std::function<const Contents&()> contents;
};

/// What is known of a file's units.
struct PotentialUnits {
  std::string name;  ///< The file's.
  UnitSystem deck = UnitSystem::lj;
  std::optional<UnitSystem> stated;    ///< By a UNITS tag, or by the format itself.
  std::optional<UnitSystem> usual;     ///< Of such files, where LAMMPS would take them to be in the deck's.
  std::vector<std::string> mentioned;  ///< The units of energy in its comments.

  /// The file's unit in the deck's. `given` is the term's key `units`. Throws InputError if it is in doubt.
  double energy_unit(std::optional<UnitSystem> given) const;
};

struct EamFile {
  PotentialUnits units;
  double distance_step = 0, density_step = 0, cutoff = 0;
  std::vector<std::string> elements;              ///< A funcfl file has one, which may have no name.
  std::vector<double> masses;                     ///< For each element.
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

  PotentialUnits units;
  bool names_gao_weber = false;  ///< That potential's files are laid out as Tersoff's are.
  std::vector<Entry> entries;
};

struct PairTableFile {
  struct Table {
    std::vector<double> distance, energy, force;
    std::string fault;  ///< Why it cannot be used, which does not keep the file's other tables from use.
  };

  PotentialUnits units;
  Named<Table> tables;
};

}  // namespace mote
