// The host queues many steps without waiting. Each launch carries a launch index, rising along the queue.
// A launch that needs the host (stale lists, a full buffer, a blow-up) records its launch index and finishes;
// every launch with a later launch index then returns at once. The host learns exactly where work stopped.
#pragma once

#include <limits>

#include "kernels/math/portable.hpp"

namespace mote {

enum class Halt : uint32_t { stale_lists = 1, overflow = 2, blow_up = 4, goal = 8 };

struct Control {
  static constexpr int32_t none = std::numeric_limits<int32_t>::max();

  int64_t first_step = 0;  ///< Launches give their step relative to this, so a recorded queue can be reused.
  int32_t halt_index = none;
  uint32_t reasons = 0;
  int32_t culprit = none;  ///< Of the particles that blew up, the lowest (replica, tag), flattened.

  bool halted_for(Halt reason) const { return (reasons & static_cast<uint32_t>(reason)) != 0; }
};

/// A launch's place in the queue. The default flag is never set.
struct AbortFlag {
  Control* control = nullptr;
  int32_t launch_index = 0;

  MOTE_HOST_DEVICE bool is_set() const { return control != nullptr && control->halt_index < launch_index; }

  MOTE_HOST_DEVICE void halt(Halt reason) const {
    if (control == nullptr) return;
    atomic_min(control->halt_index, launch_index);
    atomic_or(control->reasons, static_cast<uint32_t>(reason));
  }

  MOTE_HOST_DEVICE AbortFlag later(int32_t launches) const { return {control, launch_index + launches}; }
};

}  // namespace mote
