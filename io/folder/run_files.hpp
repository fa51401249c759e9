#pragma once

#include "sim/config/config.hpp"

namespace mote {

/// The names of the files in a run's folder.
struct RunFiles {
  static constexpr const char* log = "log.csv";
  static constexpr const char* summary = "summary.json";
  static constexpr const char* resolved_deck = "deck.resolved.yaml";
  static constexpr const char* trajectory = "trajectory.h5md";
  static constexpr const char* xyz_trajectory = "trajectory.xyz";
  static constexpr const char* dump_trajectory = "trajectory.dump";
  /// These are in the order of SnapshotFormat. Gadget's snapshots go beside the first.
  static constexpr std::array trajectories = {trajectory,      trajectory,       xyz_trajectory,
                                              dump_trajectory, "trajectory.xtc", "trajectory.dcd",
                                              "trajectory.nc"};
  static constexpr const char* topology = "topology.psf";
  static constexpr const char* checkpoint = "checkpoint.h5";
  static constexpr const char* previous_checkpoint = "checkpoint.previous.h5";
  static constexpr const char* damaged_checkpoint = "checkpoint.damaged.h5";

  static constexpr const char* report = "report.html";
  static constexpr const char* pictures = "frames";
  static constexpr const char* mergers = "mergers.csv";
  static constexpr const char* encounters = "encounters.csv";
  static constexpr const char* escapers = "escapers.csv";
  static constexpr const char* outcomes = "outcomes.csv";
  static constexpr const char* exchanges = "tempering.csv";
  static constexpr const char* watch_request = ".watch";
  static constexpr const char* live_frame = ".live";

  static bool is_reserved(const std::string& name);

  static const char* trajectory_name(const Config& config);
  /// Returns the files of a deck's mergers, encounters and escapers.
  static std::vector<std::string> event_names(const Config& config);
  /// Returns the files of its observables, and then those.
  static std::vector<std::string> table_names(const Config& config);
  /// Copies have their own events and haloes, so tables of those have no means.
  static bool has_means(const Config& config, const std::string& table);
  /// Names the file with each copy's rows, since `table` itself holds their means.
  static std::string rows_of_copies(const std::string& table);
  /// This subfolder holds a copy's snapshots and final state.
  static std::string copy_folder(int64_t copy);
};

}  // namespace mote
