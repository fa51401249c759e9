#pragma once

#include "kernels/math/portable.hpp"

namespace mote {

/// A run's clock always rises. A backward stage steps the bodies with their velocities reversed, while the
/// physical time falls.
struct TimeFlow {
  double offset = 0;
  double direction = 1;

  MOTE_HOST_DEVICE double physical(double clock_time) const { return offset + direction * clock_time; }
};

}  // namespace mote
