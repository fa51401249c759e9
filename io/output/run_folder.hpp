#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/deck/deck.hpp"
#include "io/folder/folder_lock.hpp"
#include "io/folder/picture_folder.hpp"
#include "io/folder/run_files.hpp"

namespace mote {

/// A run's folder, locked for as long as this object lives.
class RunFolder : public RunFiles {
 public:
  /// Makes the folder if need be. Throws InputError if it cannot be used, or another run holds it.
  explicit RunFolder(std::filesystem::path path)
      : path_(std::move(path)), lock_(path_, FolderLock::IfHeld::fail), record_(path_, ".mote-files") {}

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

  /// The record covers all of the folder's files but the pictures.
  FolderRecord& record() const { return record_; }

  /// Lists what a run of this deck writes, apart from pictures. Of numbered snapshots, and in the folders of
  /// copies, it lists only what is there already.
  std::vector<std::filesystem::path> files_of(const Config& config, bool with_topology) const;
  /// Lists only the files that hold a final state.
  std::vector<std::filesystem::path> final_files_of(const Config& config) const;

 private:
  std::filesystem::path path_;
  FolderLock lock_;
  mutable FolderRecord record_;
};

/// The deck that a folder's run ran. Throws InputError.
Deck read_resolved_deck(const std::filesystem::path& folder);

/// Returns a run's snapshots, or else its trajectory, checkpoint or final state.
/// Throws InputError.
std::vector<std::filesystem::path> frame_files_in(const std::filesystem::path& folder);

}  // namespace mote
