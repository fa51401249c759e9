// A window on the engine of this process, on a thread of its own.
//
// The window asks for a render input only when it has finished with the last, and the engine answers at its
// next convenient step. So the engine never waits for the window, unless the user pauses it.
#pragma once

#include <thread>

#include "sim/view/live_viewer.hpp"
#include "viz/window/viewer.hpp"

namespace mote {

class LiveView {
 public:
  /// Opens the window. Throws InputError, with the advice, if there is no display.
  LiveView(ViewerOptions options, const std::string& advice);
  LiveView(const LiveView&) = delete;
  LiveView& operator=(const LiveView&) = delete;
  ~LiveView();

  /// The live viewer must not outlive the engine. At the run's end it leaves the window a copy of the last
  /// state.
  std::unique_ptr<LiveViewer> attach(Replica replica, const Config& config);
  /// Whether the window is still open on a finished run.
  bool is_showing() const;

 private:
  class Channel;
  class EngineEnd;

  std::shared_ptr<Channel> channel_;
  std::thread thread_;
};

}  // namespace mote
