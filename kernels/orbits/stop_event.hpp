#pragma once

#include "kernels/math/portable.hpp"

namespace mote {

/// A stop event says what has halted a planetary system before its goal.
struct StopEvent {
  enum class Kind : int32_t {
    none,
    // These meet a condition of `until`.
    encounter,
    escape,
    energy_error,
    // This one is for the host to check again.
    energy_limit,
    // The Wisdom-Holman map cannot follow these.
    close_pass,
    moon,
    pericentre
  };

  Kind kind = Kind::none;
  int32_t body = 0,
          other = 0;  ///< Tags for a condition of `until`, and otherwise places in the thread group.
  double value = 0;   ///< A distance, or the energy error.

  MOTE_HOST_DEVICE bool is_made() const { return kind != Kind::none; }
};

}  // namespace mote
