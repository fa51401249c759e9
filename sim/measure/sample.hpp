#pragma once

#include "sim/engine/replica.hpp"

namespace mote {

/// One row of the log. Only a stage that is added later can bring new columns.
struct Sample {
  int64_t step = 0;
  double time = 0;
  double total_energy = 0;  ///< With that of any thermostat and barostat.
  Named<double> columns;
};

/// What the run and its stage add to what the engine measures.
struct SampleRules {
  double degrees_of_freedom = 0;
  double extended_energy = 0, driven_kinetic = 0;
  /// These columns follow the totals: `conserved`, and every stage's terms. If empty, the engine's own terms.
  std::span<const std::string> last_columns;
  /// These of them are no energies, and so are not a number in a stage that does not measure them.
  std::span<const std::string> value_columns;
  Named<double> values;  ///< The integrator gives these.
};

/// Throws RunError rather than report a value that is not finite.
Sample take_sample(Replica replica, int64_t step, double time, const SampleRules& rules);

}  // namespace mote
