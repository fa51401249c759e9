#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kernels/math/box.hpp"
#include "kernels/math/random.hpp"
#include "sim/comm/id_range.hpp"
#include "sim/config/config.hpp"
#include "sim/model/atom_names.hpp"
#include "sim/model/run_note.hpp"
#include "sim/model/topology.hpp"

namespace mote {

/// A type as one part knows it: by number (from 1), by name, or both.
struct TypeLabel {
  int32_t number = 0;
  std::string name;
  std::optional<double> mass;
  std::string remark;  ///< A data file's comment on the mass, which often names the element.

  std::string name_or_number() const { return name.empty() ? std::to_string(number) : name; }
};

/// The sizes of units in SI, as far as they are known.
struct UnitSizes {
  std::optional<double> length, velocity, mass;

  bool operator==(const UnitSizes&) const = default;
};

/// The units of a file's own numbers, from which its reader has converted them unless the deck's are reduced.
struct FileUnits {
  UnitSizes stated;
  UnitSizes assumed;                         ///< By the format's custom. The part's `units` overrides them.
  std::optional<UnitSystem> assumed_system;  ///< The name by which a deck confirms those.
  double charge = 1;                         ///< The stated one, in elementary charges.
  std::string remarks;                       ///< A data file's title and comments, which may speak of units.
};

/// Something in a file that a run cannot take on trust, though the file can still be shown or converted.
struct Doubt {
  /// What in the part's recipe settles it.
  enum class Answer { nothing, units, velocity_unit, ignore, ignore_or_velocities };

  Answer answer;
  std::string message;
  std::string name;  ///< As `ignore` would list it.
};

/// What a table of orbital elements says beside its bodies, which it puts about the origin.
struct TableOrbits {
  double gm = 1;                    ///< The velocities are for a primary with this G M.
  std::optional<double> stated_gm;  ///< What the table's mean motions imply.
  bool is_barycentric = false;
  double day = 0;  ///< In the deck's units, if they are physical.
  /// These are Julian dates, or NaN: of each row's elements, and of the place that it has been given.
  std::vector<double> epochs, dates;
};

/// One part of a system, as a builder or a file gives it. An array marked optional may be empty.
struct Structure {
  std::optional<Box> box;
  bool knows_boundaries = false;    ///< Otherwise its box is taken as periodic.
  std::optional<UnitSystem> units;  ///< Of the numbers here, if they are known.
  std::vector<TypeLabel> labels;
  std::vector<Vec3d> position;
  std::vector<int32_t> label;     ///< Optional; indices into `labels`.
  std::vector<int64_t> id;        ///< Optional.
  std::vector<double> mass;       ///< Optional.
  std::vector<double> radius;     ///< Optional.
  std::vector<Vec3d> velocity;    ///< Optional.
  std::vector<Vec3i> image;       ///< Optional.
  std::vector<int64_t> molecule;  ///< Optional.
  std::vector<double> charge;     ///< Optional.
  AtomNames names;
  Topology topology;
  Coefficients pair_coefficients;
  bool has_own_bonded_types = false;  ///< Then they join other parts' by name alone, and never by number.
  /// The force field has pairs of its own between these types, which the part does not use, and those that it
  /// does.
  std::vector<std::string> types_with_unlisted_pairs;
  std::vector<std::string> warnings;

  // Only files have these.
  FileUnits file_units;
  RunNote note;
  std::vector<Doubt> doubts;
  std::optional<TableOrbits> orbits;
  std::optional<CosmologyConfig> cosmology;  ///< That a header states, with the redshift of these bodies.
  bool states_h = true;                      ///< Otherwise its lengths and masses are in units of 1/h.
  bool states_dark_energy = false;           ///< Otherwise its w0 and wa are only the defaults.

  IdRange id_range;
  std::vector<int64_t> row;  ///< Each one's place in its file, while they are out of order and have no ids.

  // The rest is for looking at. A run does not use it.
  std::vector<Vec3d> force;  ///< Optional.
  Named<std::vector<double>> other_fields;
  std::optional<int64_t> step;
  std::optional<double> time;
  std::string deck;  ///< Of the run that wrote the file.

  size_t size() const { return position.size(); }
  int64_t total() const { return std::ssize(position) + id_range.others; }
  /// Whether an optional array is there, which a rank with no particles cannot tell by itself.
  template <class T>
  bool collective_has(const std::vector<T>& values) const {
    return id_range.allreduce_or(!values.empty());
  }

  /// A doubt is a warning too, for the commands that have no deck.
  void add_doubt(Doubt doubt) {
    warnings.push_back(doubt.message);
    doubts.push_back(std::move(doubt));
  }

  /// What the deck declares for a type comes first, then the particle's own, then its file's for the type.
  std::optional<double> mass_of(size_t i, std::optional<double> declared) const {
    if (declared) return declared;
    if (!mass.empty()) return mass[i];
    return label.empty() ? std::nullopt : labels[label[i]].mass;
  }
  double charge_of(size_t i, std::optional<double> declared) const {
    return declared.value_or(charge.empty() ? 0 : charge[i]);
  }

  /// Visits each per-particle array that a run uses.
  template <class Visit>
  void for_each_array(const Visit& visit) {
    const auto each = [&](auto&... arrays) { (visit(arrays), ...); };
    each(position, label, mass, velocity, image);
    for_each_label_array(*this, [&](const std::string& /*name*/, auto& values) { visit(values); });
  }
};

/// Reads the file or the topology that a part names.
using StructureReader = std::function<Structure(const PartConfig&)>;

/// Where a part's random numbers come from. Each part of a deck has its own stream.
struct PartRandom {
  uint64_t seed = 0;
  uint32_t part = 0;
  uint32_t component = 0;  ///< Such as a galaxy's halo, or a further attempt.

  static PartRandom of(const Config& config, size_t index) {
    return {static_cast<uint64_t>(config.seed), static_cast<uint32_t>(index)};
  }
  PartRandom for_component(uint32_t index) const { return {seed, part, index}; }
  RandomWords words(RandomPurpose purpose, uint32_t body) const {
    return random_words(seed, purpose, uint64_t{component} << 32 | part, body);
  }
};

}  // namespace mote
