// When something recurs, as a deck says it.
#pragma once

#include <cstdint>

namespace mote {

struct Schedule {
  enum class Kind { never, steps, time, logarithmic };
  Kind kind = Kind::never;
  int64_t count = 0;  ///< Of steps between marks, or of marks in a decade.
  double period = 0;
};

}  // namespace mote
