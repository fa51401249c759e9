#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace mote {

/// The numbered Gadget snapshots in a run's folder.
class SnapshotSeries {
 public:
  explicit SnapshotSeries(std::filesystem::path folder) : folder_(std::move(folder)) {}

  static std::string name_of(std::int64_t index);
  static std::optional<std::int64_t> index_of(const std::string& name);

  std::filesystem::path file(std::int64_t index) const { return folder_ / name_of(index); }
  /// Returns the snapshots that exist, oldest first.
  std::vector<std::filesystem::path> files() const;
  /// Returns the snapshots from `first` on, newest first, so that removing them never leaves a gap.
  std::vector<std::filesystem::path> files_from(std::int64_t first) const;
  /// Returns the lowest index that has no file.
  std::int64_t first_missing() const;

 private:
  std::filesystem::path folder_;
};

}  // namespace mote
