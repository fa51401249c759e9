// All that the rest of the program knows of viz/. In a build without it, unavailable.cpp stands in.
#pragma once

#include "app/options/commands.hpp"
#include "app/options/stop_requests.hpp"
#include "sim/view/live_viewer.hpp"

namespace mote {

/// For `mote info`.
const char* viewer_support();

/// The window of `mote run --view`.
class RunWindow {
 public:
  virtual ~RunWindow() = default;
  virtual std::unique_ptr<LiveViewer> attach(Replica replica, const Config& config) = 0;
  /// After a finished run, returns when the user closes the window.
  virtual void linger(const StopRequests& stop, bool quiet) = 0;
};

/// Throws InputError if there is no display.
std::unique_ptr<RunWindow> open_run_window(const std::string& name);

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

/// Null if the deck renders nothing. Throws if this machine cannot draw, and leaves the folder as it is.
std::unique_ptr<RunPictures> make_run_pictures(Replica replica, const Config& config,
                                               const std::filesystem::path& folder, bool quiet);

struct DrawingRate {
  double frames_per_second = 0;
  std::string driver;
  bool used_interop = false;
};

/// Times what `output.render` does for each frame, short of compressing it. `advance` comes between frames.
DrawingRate time_drawing(Replica replica, const Config& config, int frames,
                         const std::function<void()>& advance);

}  // namespace mote
