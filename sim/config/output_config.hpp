// The deck's `output`, as typed values.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "sim/config/schedule_config.hpp"
#include "sim/config/view_config.hpp"

namespace mote {

struct LogConfig {
  std::optional<Schedule> every;
};

enum class SnapshotFormat { h5md, gadget, extxyz, lammps_dump, xtc, dcd, netcdf };
enum class SnapshotField { position, velocity, force, energy, stress, cna };
enum class SnapshotPrecision { float64, float32 };

struct SnapshotsConfig {
  Schedule every;
  std::optional<SnapshotFormat> format;  ///< Always set in the result of trajectory_of().
  std::vector<SnapshotField> fields = {SnapshotField::position, SnapshotField::velocity};
  SnapshotPrecision precision = SnapshotPrecision::float64;
  std::optional<std::string> group;
  bool names_fields = false;

  /// These formats hold whole molecules, in single precision, with no names.
  bool is_for_molecules() const { return format >= SnapshotFormat::xtc; }
  bool has(SnapshotField field) const { return std::ranges::count(fields, field) > 0; }
  int reals_beside_position() const {
    return (has(SnapshotField::velocity) ? 3 : 0) + (has(SnapshotField::force) ? 3 : 0) +
           (has(SnapshotField::energy) ? 1 : 0) + (has(SnapshotField::stress) ? 6 : 0) +
           (has(SnapshotField::cna) ? 1 : 0);
  }
  bool needs_energy_virials() const { return has(SnapshotField::energy) || has(SnapshotField::stress); }
};

/// Time on the wall clock, whatever the deck's units. Infinite for never.
struct WallTime {
  double seconds = 0;
};

struct CheckpointConfig {
  Schedule every;
  WallTime every_wall{600};
  bool at_end = true;
};

struct RenderConfig {
  Schedule every;
  MovieConfig movie;
};

struct OutputConfig {
  LogConfig log;
  std::optional<SnapshotsConfig> snapshots;
  CheckpointConfig checkpoint;
  std::optional<std::string> final_state;
  std::optional<RenderConfig> render;
};

}  // namespace mote
