// Friction and unsteady potentials leave no energy to check. But a few bodies can be stepped ahead on the
// host, in the external potentials alone, where the error of leapfrog can be told from their work.
#pragma once

#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// Of a larger system, the heaviest body and an even sample are tried.
constexpr int32_t most_trial_orbits = 8;

struct TrialSteps {
  double time = 0;
  double dt = 0;  ///< This is negative in a backward stage.
  int64_t count = 0;
};

struct TrialError {
  int32_t body = 0;  ///< A tag.
  double value = 0;  ///< The largest error in its energy, over a quarter of the potentials' depth there.
};

/// Returns the worst body's error in a small system. In a larger one, that is the sample's median, or the
/// error of a body with a twentieth of the mass or more.
TrialError error_of_trial_orbits(const ForcesConfig& forces, const Units& units, const System& system,
                                 const State& state, TrialSteps steps);

}  // namespace mote
