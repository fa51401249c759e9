// The host queues many steps without waiting, and each launch carries an index that rises along the queue. A
// launch that needs the host (stale lists, a full buffer, a blow-up) sets the abort flag to its index and
// finishes. Every later launch then returns at once, so the host learns exactly where work stopped.
#pragma once

#include <limits>

#include "kernels/math/portable.hpp"

namespace mote {

enum class Halt : uint32_t { stale_lists = 1, overflow = 2, blow_up = 4, goal = 8 };

struct Control {
  static constexpr int32_t none = std::numeric_limits<int32_t>::max();

  int64_t first_step = 0;  ///< Launches count steps from here, so a launch graph can be reused.
  int32_t halt_index = none;
  uint32_t reasons = 0;
  int32_t culprit = none;  ///< The lowest replica * per_replica + tag of the particles that blew up.

  bool halted_for(Halt reason) const { return (reasons & static_cast<uint32_t>(reason)) != 0; }
};

/// This is the abort flag as one launch sees it. A default-constructed flag is never set.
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
