#pragma once

#include "app/commands.hpp"
#include "io/checkpoint/checkpoint_store.hpp"
#include "io/checkpoint/run_identity.hpp"

namespace mote {

/// What a run will make of whatever its folder holds. Deciding changes no file, so a run that is refused,
/// or that fails while starting, leaves the folder as it was.
class StartingPoint {
 public:
  /// Throws InputError if the folder holds results that the options do not allow to be replaced or continued.
  StartingPoint(const RunFolder& folder, CheckpointStore& checkpoints, const RunOptions& options,
                const Config& config, const RunIdentity& identity);

  bool is_finished() const { return finished_; }
  bool resumes() const { return checkpoint_.has_value(); }
  /// Once. It keeps only what it needs to roll the outputs back.
  Archive take_checkpoint();

  /// Cuts the outputs back to the checkpoint, or removes the earlier results.
  void clear_the_way() const;

 private:
  void try_to_resume(const Config& config, const RunIdentity& identity, bool in_parts);
  void plan_fresh_start(const RunOptions& options, const Config& config);

  const RunFolder& folder_;
  CheckpointStore& checkpoints_;
  std::optional<Archive> checkpoint_;
  std::vector<std::filesystem::path> to_remove_;
  bool finished_ = false;
};

}  // namespace mote
