// What a run knows of its window and its pictures.
#pragma once

#include <filesystem>
#include <memory>

#include "io/job/stop_requests.hpp"
#include "sim/view/live_viewer.hpp"

namespace mote {

/// The window of `mote run --view`.
class RunWindow {
 public:
  virtual ~RunWindow() = default;
  virtual std::unique_ptr<LiveViewer> attach(Replica replica, const Config& config) = 0;
  /// After a finished run, returns when the user closes the window.
  virtual void linger(const StopRequests& stop, bool quiet) = 0;
};

/// The pictures of `output.render`.
class RunPictures {
 public:
  virtual ~RunPictures() = default;
  /// Goes on from the checkpoint, if there is one, and removes any later pictures.
  virtual void begin(const Archive* checkpoint) = 0;
  virtual void take(int64_t step, double time) = 0;
  /// Puts the pictures so far on the disk, and records how to go on from them.
  virtual void save(Archive& checkpoint) = 0;
  /// Returns a warning if the movie could not be made.
  virtual std::optional<std::string> finish(bool with_movie) = 0;
};

/// The command line supplies these functions, since `io` may not include the renderer.
struct Viewers {
  std::unique_ptr<RunWindow> (*open_window)(const std::string& name);
  /// This function returns null if the deck renders nothing.
  std::unique_ptr<RunPictures> (*make_pictures)(Replica replica, const Config& config,
                                                const std::filesystem::path& folder, bool quiet);
};

}  // namespace mote
