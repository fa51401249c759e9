#pragma once

#include <map>

#include "sim/forces/manybody/meam_file.hpp"

namespace mote {

/// Looks up a parameter file's values. Elements are numbered as in that file, from zero.
class MeamSettings {
 public:
  /// Throws InputError if an index is beyond these elements.
  MeamSettings(std::span<const MeamParameters::Line> lines, size_t elements);

  /// Returns the last line that sets this key, or null. The first two indices may come in either order.
  /// Throws InputError for a line that LAMMPS would pass over, unless it only repeats what holds anyway.
  const MeamParameters::Line* find(const std::string& key, std::vector<size_t> indices, double number = 0,
                                   const std::string& lattice = "") const;

  double number(const std::string& key, const std::vector<size_t>& indices, double otherwise) const;
  /// These two throw InputError for a value that is out of range.
  double positive(const std::string& key, const std::vector<size_t>& indices, double otherwise) const;
  int choice(const std::string& key, const std::vector<size_t>& indices, int otherwise, int most) const;

 private:
  std::map<std::pair<std::string, std::vector<size_t>>, const MeamParameters::Line*> lines_;
};

}  // namespace mote
