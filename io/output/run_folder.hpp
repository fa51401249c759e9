#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/deck/deck.hpp"
#include "io/output/folder_lock.hpp"
#include "io/output/picture_folder.hpp"

namespace mote {

/// A run's folder, locked for as long as this object lives.
class RunFolder {
 public:
  static constexpr const char* log = "log.csv";
  static constexpr const char* summary = "summary.json";
  static constexpr const char* resolved_deck = "deck.resolved.yaml";
  static constexpr const char* trajectory = "trajectory.h5md";
  static constexpr const char* xyz_trajectory = "trajectory.xyz";
  static constexpr const char* dump_trajectory = "trajectory.dump";
  static constexpr const char* topology = "topology.psf";
  static constexpr const char* checkpoint = "checkpoint.h5";
  static constexpr const char* previous_checkpoint = "checkpoint.previous.h5";
  static constexpr const char* damaged_checkpoint = "checkpoint.damaged.h5";

  static constexpr const char* report = "report.html";
  static constexpr const char* pictures = "frames";
  static constexpr const char* mergers = "mergers.csv";
  static constexpr const char* outcomes = "outcomes.csv";
  static constexpr const char* exchanges = "tempering.csv";
  static constexpr const char* knock = ".watch";
  static constexpr const char* live_frame = ".live";

  static bool is_reserved(const std::string& name);
  /// In the deck's text format, or else in H5MD.
  static const char* trajectory_name(const Config& config);
  /// The files of a deck's observables, then that of its mergers.
  static std::vector<std::string> table_names(const Config& config);
  /// Where a table has each copy's rows, while the name itself has their means.
  static std::string rows_of_copies(const std::string& table);
  /// For a copy's snapshots and final state.
  static std::string copy_folder(int64_t copy);

  /// Makes the folder if need be. Throws InputError if it cannot be used, or another run holds it.
  explicit RunFolder(std::filesystem::path path)
      : path_(std::move(path)), lock_(path_, FolderLock::IfHeld::fail), record_(path_, ".mote-files") {}

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

  /// Of all its files but the pictures.
  FolderRecord& record() const { return record_; }

  /// What a run of this deck writes, apart from pictures. Of numbered snapshots, and in the folders of
  /// copies, it lists only what is there already.
  std::vector<std::filesystem::path> files_of(const Config& config, bool with_topology) const;
  /// Those of them that hold a final state.
  std::vector<std::filesystem::path> final_files_of(const Config& config) const;

 private:
  std::filesystem::path path_;
  FolderLock lock_;
  mutable FolderRecord record_;
};

/// The deck that a folder's run ran. Throws InputError.
Deck read_resolved_deck(const std::filesystem::path& folder);

/// The best that a run's folder has: its snapshots, or else its trajectory, checkpoint or final state.
/// Throws InputError.
std::vector<std::filesystem::path> frame_files_in(const std::filesystem::path& folder);

}  // namespace mote
