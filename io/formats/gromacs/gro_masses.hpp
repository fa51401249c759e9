// A .gro file has no masses, and its names may be those of atoms, of united atoms or of coarse beads.
#pragma once

#include <map>
#include <set>

#include "sim/structure/structure.hpp"

namespace mote {

/// Gives a type a mass only where its name, and the residues that it is in, leave one element for it.
class GroMasses {
 public:
  /// Call for each row in turn.
  void add_atom(int32_t label, std::string_view residue, bool starts_residue);
  void weigh(std::vector<TypeLabel>& labels);

 private:
  /// Its name, and how many atoms it has of each type.
  using Residue = std::pair<std::string, std::map<int32_t, int64_t>>;

  Residue present_;
  std::set<Residue> distinct_;
};

}  // namespace mote
