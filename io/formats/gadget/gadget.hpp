// Gadget snapshots. docs/files.md describes the layout that is written, and the dialects that are read.
#pragma once

#include <array>
#include <cmath>

#include "io/formats/common/file_format.hpp"
#include "sim/base/units.hpp"
#include "sim/config/config.hpp"

namespace mote {

constexpr int32_t gadget_layout_version = 1;

/// This prefix starts the name of the dataset for each of State::fields.
constexpr std::string_view gadget_field_prefix = "MoteField_";

/// What one stored unit is worth in cgs.
struct GadgetUnits {
  double length = 0, mass = 0, velocity = 0;

  double time() const { return length / velocity; }
};

/// Returns a stored unit of mass in the deck's units. Galactic files use Gadget's 1e10 Msun, as yt assumes.
constexpr double gadget_mass_unit(UnitSystem system) { return system == UnitSystem::galactic ? 1e10 : 1; }

/// Returns the units of Mote's files, of which the galactic ones are Gadget's defaults. Readers insist on
/// physical units, so reduced ones are labelled as kpc, 1e10 Msun and the speed that gives G the run's value.
inline GadgetUnits gadget_units_of(UnitSystem system, double reduced_gravitational_constant = 1) {
  if (const std::optional<SiScales>& scales = units_of(system).si) {
    return {100 * scales->length, 1000 * scales->mass * gadget_mass_unit(system),
            100 * (scales->length / scales->time)};
  }
  GadgetUnits units = gadget_units_of(UnitSystem::galactic);
  units.velocity = std::sqrt(1000 * si::gravitational_constant * units.mass / units.length /
                             reduced_gravitational_constant);
  return units;
}

struct GadgetSnapshot {
  std::string dialect;
  int64_t files = 1;
  Structure bodies;  ///< With `units` set. Only Mote's own, and comoving ones, may have a box.
};

bool is_gadget_binary(const std::filesystem::path& path);
/// A foreign snapshot is a readable HDF5 file with no sign that Mote wrote it.
bool is_foreign_snapshot(const std::filesystem::path& path);

/// Reads a file, or the whole set that it is in. With no units asked for, Mote's own files keep theirs
/// and others get galactic ones. Throws InputError.
GadgetSnapshot read_gadget(const std::filesystem::path& path, std::optional<UnitSystem> units = std::nullopt,
                           CosmicLengths lengths = CosmicLengths::physical);
std::optional<StatedCosmology> cosmology_in_gadget(const std::filesystem::path& path);

/// The writer copies what it needs of the system, which need not outlive it.
class GadgetWriter {
 public:
  GadgetWriter(const RunDescription& run, SnapshotsConfig contents);

  void change_system(const System& system);
  /// The file is whole or absent. Throws RunError.
  void write(const std::filesystem::path& path, const State& state) const;

  /// The bodies of one PartType, by id.
  struct Family {
    std::vector<int32_t> tag, type;
    std::vector<int64_t> id;
    std::vector<double> mass, radius;
  };
  static constexpr size_t part_types = 6;

 private:
  UnitSystem units_;
  GadgetUnits stored_units_;
  bool has_box_;
  std::optional<CosmologyConfig> cosmology_;
  std::string deck_, note_;
  SnapshotsConfig contents_;
  Named<TypeConfig> declared_types_;
  std::vector<std::string> type_names_;
  std::array<Family, part_types> families_;
};

/// Estimates a snapshot's size on disk.
double gadget_snapshot_bytes(const SnapshotsConfig& contents, const System& system, UnitSystem units);

}  // namespace mote
