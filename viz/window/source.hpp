// What a window shows: a running engine, a job's folder, a trajectory or one structure.
#pragma once

#include <functional>

#include "viz/scene/render_input.hpp"
#include "viz/scene/scene_info.hpp"

namespace mote {

/// What a window starts from: the facts about the system, and the first settings of the view.
struct Opening {
  SceneInfo scene;
  ViewConfig view;
};

struct Playback {
  std::string status;
  bool can_pause = false;
  bool paused = false;
  int64_t frames = 0;  ///< How many frames seek() can reach.
  int64_t frame = 0;
  double steps_per_second = 0;
};

/// The window's thread makes all of these calls. None may wait for long.
class Source {
 public:
  virtual ~Source() = default;

  /// Returns null until there is something to show. A new opening starts the view afresh.
  virtual std::shared_ptr<const Opening> opening() = 0;
  /// Calls `show` if there is a new frame, or if the last was given with another field.
  virtual void poll(const std::string& field, const std::function<void(const RenderInput&)>& show) = 0;
  virtual Playback playback() = 0;
  /// Columns of the log, "time" among them.
  virtual const Named<std::vector<double>>& curves() = 0;

  virtual void set_paused(bool paused) = 0;
  /// Pauses, and moves by one step or frame where it can.
  virtual void step(int direction) = 0;
  virtual void seek(int64_t /*frame*/) {}
};

}  // namespace mote
