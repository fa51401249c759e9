#pragma once

#include "app/commands.hpp"
#include "viz/window/source.hpp"

namespace mote {

/// The stored frames at a path: a trajectory, a structure, a deck's first state, or the best that a run's
/// folder has. Throws InputError.
class StoredFrames {
 public:
  explicit StoredFrames(const std::filesystem::path& path);

  int64_t size() const { return frames_; }
  const std::filesystem::path& file() const { return file_; }
  Glimpse read(int64_t frame);
  /// The deck of the run that wrote the frames, once one is read. For another program's Gadget file, it only
  /// gives the units and says that the bodies gravitate.
  const Config* config() const { return config_ ? &*config_ : nullptr; }

 private:
  std::filesystem::path file_;
  std::vector<std::filesystem::path> snapshots_;  ///< If each frame is a file.
  int64_t frames_ = 1;
  bool has_read_ = false;
  std::optional<Config> config_;
};

/// The deck's view with the command line's changes, checked against the glimpse. Throws InputError.
Opening opening_for(const Glimpse& first, const Config* config, const ViewOptions& options);

}  // namespace mote
