#pragma once

#include "io/job/checkpoint_store.hpp"
#include "io/job/run_identity.hpp"
#include "io/job/run_options.hpp"

namespace mote {

/// What a run will make of whatever its folder holds. Deciding changes no file, so a run that is refused,
/// or that fails while starting, leaves the folder as it was.
class StartingPoint {
 public:
  /// Throws InputError if the folder holds results that the options do not allow to be replaced or continued.
  /// All the arguments must outlive it.
  StartingPoint(const RunFolder& folder, CheckpointStore& checkpoints, const RunOptions& options,
                const Config& config, const RunIdentity& identity);

  bool is_finished() const { return finished_; }
  bool resumes() const { return checkpoint_.has_value(); }
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// Hands the checkpoint over, once, and keeps only what is needed to roll the outputs back.
  Archive take_checkpoint();

  /// Throws InputError if the run would replace a file that is not Mote's, or lose one of its own inputs.
  /// On resuming, every copy's outputs must have been checked first.
  void check_room(bool has_topology);
  /// Cuts the outputs back to the checkpoint, or removes the earlier results. Then writes the resolved deck.
  void begin_run();

 private:
  void try_to_resume();
  void check_may_start_afresh(const Document& summary) const;
  void check_earlier_finals_stay() const;
  void plan_fresh_start();
  void check_inputs_stay(std::span<const std::filesystem::path> replaced) const;
  bool holds_this_deck() const;
  bool drew_pictures() const;
  void remove_earlier_results();

  const RunFolder& folder_;
  CheckpointStore& checkpoints_;
  const RunOptions& options_;
  const Config& config_;
  const RunIdentity& identity_;
  std::optional<Deck> earlier_deck_;
  PictureFolder pictures_;
  std::optional<Archive> checkpoint_;
  std::int64_t kept_pictures_ = 0;
  std::vector<std::filesystem::path> to_remove_;
  std::vector<std::string> warnings_;
  bool finished_ = false;
  bool discards_all_ = false;
};

}  // namespace mote
