#pragma once

#include "io/folder/folder_record.hpp"
#include "io/formats/common/file_format.hpp"
#include "sim/comm/archive.hpp"

namespace mote {

/// A run's frames in a text format. Each is flushed, so that a job can be watched. Throws RunError.
class TextSnapshots {
 public:
  /// With `goes_on`, appends to a file that has been rolled back to a checkpoint.
  TextSnapshots(const std::filesystem::path& path, FolderRecord& record, UnitSystem units,
                SnapshotsConfig contents, bool goes_on);

  void append(const System& system, const State& state);
  /// Syncs the file, and records how to roll it back to this moment.
  void save(Archive& checkpoint) const;
  void close() { file_.close(); }

 private:
  std::filesystem::path path_;
  FolderRecord& record_;
  UnitSystem units_;
  SnapshotsConfig contents_;
  OutputFile file_;
  bool is_empty_;
  size_t unsynced_particles_ = 0;
};

}  // namespace mote
