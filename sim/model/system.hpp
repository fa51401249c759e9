// The particles on the host, as a run starts from them and as writers see them.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/math/box.hpp"
#include "sim/base/named.hpp"
#include "sim/comm/id_range.hpp"
#include "sim/model/atom_names.hpp"
#include "sim/model/constraints.hpp"
#include "sim/model/run_note.hpp"
#include "sim/model/topology.hpp"

namespace mote {

/// Indices are 32-bit, with room left for padding.
constexpr int64_t max_particles = 2'000'000'000;
constexpr int32_t max_types = 2048;

/// What changes during a run, by tag.
struct State {
  int64_t step = 0;
  double time = 0;
  Box box;
  std::vector<Vec3d> position;  ///< Unwrapped.
  std::vector<Vec3d> velocity;
  std::vector<Vec3d> acceleration;  ///< These two are empty unless a writer wants them.
  std::vector<double> energy;
  Named<std::vector<double>> fields;  ///< Further values that a writer wants: stress_xx and so on, and cna.
};

struct TypeCensus {
  int64_t count = 0;
  double lightest = INFINITY, heaviest = 0;
};

/// A restraint that a topology file brings.
struct PositionRestraint {
  int32_t tag;       ///< Among all id ranges.
  int64_t molecule;  ///< Zero for an atom in none.
  Vec3d reference, stiffness;
  double radius;  ///< Of a flat bottom.
};

/// Particles are sorted by id, and a particle's tag is its index here. An id range's tags start at 0 too; the
/// engine adds `id_range.first` to them.
struct System {
  std::vector<std::string> type_names;  ///< A type without a name goes by its number, from 1.
  std::vector<int64_t> id;
  std::vector<int32_t> type;  ///< From 0.
  std::vector<double> mass;
  bool has_box = false;  ///< Otherwise the box is a placeholder, open on all sides.
  State state;
  std::vector<int32_t> numbered_by_chance;  ///< Types whose numbers only follow the order of a file's rows.

  std::vector<double> radius;                         ///< At which bodies touch. Empty if none has one.
  Named<std::vector<int32_t>> groups;                 ///< Each one's tags, in order.
  std::vector<std::optional<double>> type_softening;  ///< From `types`. It may have fewer entries than types.

  std::vector<int64_t> molecule;  ///< Empty if no part has molecules. Zero for a particle in none.
  std::vector<double> charge;     ///< Empty if no part has charges.
  AtomNames names;
  Topology topology;
  Coefficients pair_coefficients;
  Constraints constraints;  ///< A subset has none.
  bool has_force_field =
      false;  ///< A part comes from a topology file, which says all about its bonded terms.
  std::vector<PositionRestraint> restraints;  ///< Of all id ranges, in the order of their tags.

  int32_t dimensions = 3;
  RunNote note;
  std::optional<int64_t> earlier_seed;  ///< From the notes of the parts' files, for noise_seed().

  IdRange id_range;
  // These three are empty in a whole system.
  std::vector<TypeCensus> census;
  std::shared_ptr<const System> distinct_molecules;
  std::vector<int32_t> entry;  ///< Each particle's tag in the table of molecule templates.

  std::vector<int64_t> first_id_of_part;  ///< In a whole system only. Zero for an empty part.

  int32_t size() const { return static_cast<int32_t>(id.size()); }
  bool has_rigid_parts() const { return !molecule_templates().constraints.empty() || topology.has_sites(); }
  bool is_fully_periodic() const {
    return dimensions == 2 ? state.box.periodic(0) && state.box.periodic(1) : state.box.fully_periodic();
  }
  /// The mean distance between neighbours, were the particles spread evenly through this volume.
  double spacing_in(double volume) const {
    return dimensions == 2 ? std::sqrt(volume / total()) : std::cbrt(volume / total());
  }
  /// Visits each per-particle array that no step changes.
  template <class Self, class Visit>
  static void for_each_constant_array(Self& self, const Visit& visit) {
    visit(self.type);
    visit(self.mass);
    for_each_label_array(self, [&](const std::string& /*name*/, auto& values) { visit(values); });
  }

  /// These three cover all id ranges.
  int32_t total() const { return size() + static_cast<int32_t>(id_range.others); }
  std::vector<TypeCensus> type_census() const;
  std::vector<int64_t> type_counts() const;

  /// A device's tables are made from this: the system itself, or for an id range one of each distinct
  /// molecule on any rank. That has charges, bonded lists, constraints and driven groups, but no masses or
  /// positions.
  const System& molecule_templates() const { return distinct_molecules ? *distinct_molecules : *this; }

  // For an id range, every rank must call the rest.

  /// Brings an id range's place and totals up to date.
  void allreduce_counts();
  /// Returns the particles with these sorted tags, and the bonded interactions that lie wholly among them.
  System collective_subset(std::span<const int32_t> tags) const;
  /// The interactions of this kind that no constraint replaces.
  BondedList collective_flexible(std::string_view kind) const;
};

}  // namespace mote
