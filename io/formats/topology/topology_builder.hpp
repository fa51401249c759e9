#pragma once

#include <map>
#include <set>
#include "io/formats/topology/bond_graph.hpp"
#include "io/formats/topology/topology_format.hpp"
#include "kernels/bonded/virtual_sites.hpp"

namespace mote {

struct VdwParameters {
  double epsilon = 0, sigma = 0;

  /// The energy is c12 / r^12 - c6 / r^6. Throws InputError unless that has a well, or is zero.
  static VdwParameters of_powers(double c12, double c6);
};

/// Collects a topology in real units, with angles in degrees. Atoms count from 0. Every function may throw
/// InputError, to which the reader adds the place.
class TopologyBuilder {
 public:
  using Members = std::vector<int32_t>;
  using Values = std::vector<double>;

  explicit TopologyBuilder(Mixing mixing) : mixing_(mixing) {}

  /// A name that is taken gets a number after it.
  int32_t add_type(std::string name, VdwParameters own);
  /// Returns what set_pair() gave, or else what the mixing rule gives.
  VdwParameters pair(int32_t type, int32_t other) const;
  void set_pair(int32_t type, int32_t other, VdwParameters given);

  /// The force field pairs a type in use with these by no rule. That matters if another part brings one.
  void note_own_pairs(const std::vector<std::string>& types) {
    paired_types_.insert(types.begin(), types.end());
  }

  struct Residue {
    std::string_view name, chain, id;
  };
  void begin_residue(const Residue& residue);
  void add_atom(std::string_view name, int32_t type, double mass, double charge, int64_t atomic_number = 0);
  int32_t atoms() const { return static_cast<int32_t>(part_.mass.size()); }

  /// The style and its values are those of the kind's force term.
  void add(const std::string& kind, const Members& members, const std::string& style, const Values& values);
  /// Adds k (1 + cos(n phi - degrees)). It is a dihedral if its atoms are a chain of bonds, or else an
  /// improper.
  void add_wave(const Members& members, double k, double n, double degrees);
  /// Adds forces between two atoms, whether or not they are also excluded.
  void add_one_four_pair(const Members& members, VdwParameters vdw, double coulomb_factor);
  /// The members are the site and then up to four parents.
  void add_site(Members members, SiteStyle style, const Values& values);
  void add_restraint(const AtomRestraint& restraint);
  /// Only the pairs that are named here are left out of the pair terms and the Coulomb sum.
  void exclude(int32_t atom, int32_t other);

  /// Has `add_one` add a molecule, and then copies it. The copies of a single residue are numbered on.
  void add_molecules(int64_t count, const std::function<void()>& add_one);

  TopologyFile finish() &&;

 private:
  struct Wave {
    std::array<int32_t, 4> members;
    double k, n, degrees;
  };
  using Pair = std::pair<int32_t, int32_t>;

  void add_merged_waves(const BondGraph& graph);
  void add_special_pairs(const BondGraph& graph);
  void add_pair_rows();

  Mixing mixing_;
  Structure part_{.units = UnitSystem::real, .has_own_bonded_types = true};
  std::map<std::string, int> name_uses_;
  std::set<std::string> paired_types_;
  std::map<Pair, VdwParameters> pairs_;
  std::map<std::tuple<std::string, std::string, Values>, int32_t> bonded_types_;
  int64_t residue_name_ = 0, chain_ = 0, resid_ = 0, insertion_code_ = 0, residues_ = 0;
  std::vector<Wave> waves_;
  std::vector<Pair> exclusions_;
  std::vector<AtomRestraint> restraints_;
};

/// Runs the work, and puts `place` in front of any InputError that it throws.
template <class Work>
auto at_place(const std::function<std::string()>& place, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(place() + ": " + error.what());
  }
}

}  // namespace mote
