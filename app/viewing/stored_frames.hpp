#pragma once

#include "io/formats/frame_source.hpp"
#include "io/job/trajectory_atoms.hpp"
#include "sim/view/view_frame.hpp"

namespace mote {

/// The stored frames at a path: a trajectory, a structure, a deck's first state, or the best that a run's
/// folder has. Throws InputError.
class StoredFrames {
 public:
  explicit StoredFrames(const std::filesystem::path& path);

  int64_t size() const { return source_ ? source_->size() : 1; }
  const std::filesystem::path& file() const { return source_ ? source_->file() : path_; }
  ViewFrame read(int64_t frame);
  /// The deck of the run that wrote the frames, once one is read. For a file with none, it may only
  /// give the units and say whether the bodies gravitate.
  const Config* config() const { return config_ ? &*config_ : nullptr; }

 private:
  std::filesystem::path path_;
  std::optional<FrameSource> source_;  ///< A deck has none.
  std::vector<TypeLabel> labels_;      ///< Of all frames read so far.
  bool has_sought_bonds_ = false;
  std::optional<Config> config_;
  std::optional<TrajectoryAtoms> atoms_;
  std::optional<UnitSystem> read_in_;
};

}  // namespace mote
