// What all potential files share, and the tables of a pair term. Energies are as in the file.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "sim/base/named.hpp"
#include "sim/base/units.hpp"

namespace mote {

/// A file is read when first needed and then kept, so that a stored deck can be read without its files.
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
  std::optional<UnitSystem> usual;     ///< The usual units of this format.
  std::vector<std::string> mentioned;  ///< The units of energy in its comments.

  /// Returns the file's unit of energy in the deck's units. `given` is the term's key `units`. Throws
  /// InputError if the unit is in doubt.
  double energy_unit(std::optional<UnitSystem> given) const;
};

struct PairTableFile {
  struct Table {
    std::vector<double> distance, energy, force;
    std::string fault;  ///< Why this table is unusable. The file's other tables may still be used.
  };

  PotentialUnits units;
  Named<Table> tables;
};

/// Throws InputError.
void read_potential(std::istream& input, const std::string& name, UnitSystem units, PairTableFile& file);

}  // namespace mote
