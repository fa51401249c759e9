// When something recurs, as a deck says it.
#pragma once

#include <cstdint>
#include <vector>

namespace mote {

struct Schedule {
  enum class Kind { never, steps, time, logarithmic, redshifts };
  Kind kind = Kind::never;
  int64_t count = 0;  ///< Of steps between marks, or of marks in a decade.
  double period = 0;
  std::vector<double> redshifts;
};

}  // namespace mote
