// Friction and unsteady potentials leave no energy to check. But a few bodies can be stepped ahead on the
// host, where the error of leapfrog in the external potentials can be told from their work.
#pragma once

#include "sim/config/config.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// The orbits of these tags each count: all of a few bodies, or else those with a twentieth of the mass.
std::vector<int32_t> bodies_tried_singly(const System& system);
/// Whether there are a few bodies, and one is too light to show in their energy.
bool has_light_body_among_few(const System& system);

struct TrialSteps {
  double time = 0;
  double dt = 0;  ///< This is negative in a backward stage.
  int64_t count = 0;
};

struct TrialError {
  int32_t body = 0;  ///< A tag.
  double value = 0;  ///< The largest error in its energy, over a quarter of the potentials' depth there.
};

/// Returns the worst error of the bodies that are tried singly, or the median of an even sample of the rest.
TrialError error_of_trial_orbits(const ForcesConfig& forces, const Units& units, const System& system,
                                 const State& state, TrialSteps steps);

}  // namespace mote
