// Bringing an output file back to how it was at a checkpoint, whatever a kill has done to it since.
//
// A writer names the stretches of its file that it will never rewrite: a log's rows, a trajectory's chunks.
// The checkpoint keeps the file's length and every other byte, which for HDF5 is its small, fragile index.
// Rolling back cuts the file to that length and puts those bytes back. It works in place, takes no time
// that grows with the frames' size, and can itself be killed and repeated.
#pragma once

#include <filesystem>
#include <vector>

#include "io/support/checksum.hpp"
#include "sim/comm/archive.hpp"

namespace mote {

class FolderRecord;

/// In a trajectory with no frame yet, only the signature is sure not to change.
constexpr Extent hdf5_signature{0, 8};

/// Archive entries go by the file's name, so a run's folder may be moved.
struct Rollback {
  std::vector<Extent> frozen;
  Extent witness;  ///< Frozen bytes by which to tell that this is still the same file.

  /// Syncs the file first. Throws RunError.
  void save(Archive& checkpoint, const std::filesystem::path& path) const;
  /// Freezes all that a file holds now, for one that is only appended to, but for a header at its start.
  static Rollback of_appended(const std::filesystem::path& path, std::int64_t changing_bytes = 0);
  static Rollback in(const Archive& checkpoint, const std::filesystem::path& path);
};

/// A table that is written again with more columns leaves a copy here, for the checkpoints from before.
std::filesystem::path earlier_form_of(const std::filesystem::path& table);

/// Numbered snapshots are never rewritten, so rolling them back is removing the later ones.
struct SnapshotRecord {
  std::vector<std::int64_t> lengths;  ///< Of each file so far.

  /// Syncs the folder first. Throws RunError.
  void save(Archive& checkpoint, const std::filesystem::path& folder) const;
  static bool is_in(const Archive& checkpoint);
  static SnapshotRecord in(const Archive& checkpoint);
};

/// Returns only the entries that check_outputs_intact() and roll_back_outputs() need.
Archive rollbacks_in(const Archive& checkpoint);
/// Returns whether rollbacks_in() keeps an entry of this name.
bool describes_outputs(const std::string& entry);
/// Throws InputError if a file that the checkpoint knows has lost data from before it. The record adopts
/// those that the checkpoint so shows to be this run's.
void check_outputs_intact(const Archive& checkpoint, const std::filesystem::path& folder,
                          FolderRecord& record);
void roll_back_outputs(const Archive& checkpoint, const std::filesystem::path& folder, FolderRecord& record);

}  // namespace mote
