// What all potential files share, and the tables of a pair term. Energies are as in the file.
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

struct PairTableFile {
  struct Table {
    std::vector<double> distance, energy, force;
    std::string fault;  ///< Why it cannot be used, which does not keep the file's other tables from use.
  };

  PotentialUnits units;
  Named<Table> tables;
};

/// Throws InputError.
void read_potential(std::istream& input, const std::string& name, UnitSystem units, PairTableFile& file);

}  // namespace mote
