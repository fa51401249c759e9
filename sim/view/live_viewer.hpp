#pragma once

#include "sim/measure/sample.hpp"

namespace mote {

/// A viewer that watches a run as it goes. The stage loop calls these functions on its own thread.
class LiveViewer {
 public:
  virtual ~LiveViewer() = default;

  /// The loop asks this very often. If it is true, look() follows within a step.
  virtual bool wants_look() = 0;
  /// The engine is as it is for a row of the log.
  virtual void look(const Sample& sample) = 0;
  virtual void on_log_row(const Sample& /*sample*/) {}
  /// The stages are done.
  virtual void on_end(int64_t /*step*/, double /*time*/) {}

  enum class Pace { run, hold, one_step };
  /// The loop asks this after each look, and again and again while it is `hold`.
  virtual Pace pace() { return Pace::run; }
};

}  // namespace mote
