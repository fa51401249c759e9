#pragma once

#include "io/output/run_folder.hpp"
#include "sim/comm/archive.hpp"

namespace mote {

/// The two newest checkpoints of a run's folder. Whenever the process dies, one of them is whole.
class CheckpointStore {
 public:
  explicit CheckpointStore(const RunFolder& folder) : folder_(folder) {}

  /// Returns the newest whole checkpoint, and warns if it passes over a damaged one. Changes no file.
  /// Throws InputError if there are only damaged ones.
  std::optional<Archive> load(std::vector<std::string>& warnings, bool in_parts = false);
  /// Once what load() gave is known to be this run's, the record adopts its file. Throws InputError if a
  /// damaged one has nowhere to go.
  void accept() const;
  /// Call before going on from what load() gave, so that a damaged file never displaces a whole one.
  void set_aside_damaged() const;

  /// Throws RunError, and leaves the earlier checkpoints as they were.
  void save(const Archive& archive) const;

 private:
  const RunFolder& folder_;
  const char* loaded_ = nullptr;
  bool newest_is_damaged_ = false;
};

}  // namespace mote
