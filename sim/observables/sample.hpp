#pragma once

#include "sim/engine.hpp"

namespace mote {

/// One row of the log. Every sample of a run has the same columns.
struct Sample {
  int64_t step = 0;
  double time = 0;
  double total_energy = 0;
  Named<double> columns;
};

/// Throws RunError rather than report a value that is not finite.
Sample take_sample(Engine& engine, int64_t step, double time, bool momentum_conserved);

}  // namespace mote
