// Friction, migration and unsteady potentials leave no energy to check, and a light body does not show in it.
// So the orbits are checked in its place.
#pragma once

#include "sim/config/schedule.hpp"
#include "sim/events/energy_error.hpp"

namespace mote {

class OrbitChecks {
 public:
  /// The config must outlive it. `index` is the stage's, and `limit` the largest error of a trial orbit.
  OrbitChecks(const Config& config, size_t index, Replica replica, const StageClock& clock, double limit);

  /// Otherwise only the stage's start is checked.
  bool are_repeated() const { return has_drag_ || (has_trials_ && !keeps_energy_); }
  /// Returns why the run must stop. Trial orbits go on to the step `until`.
  std::optional<std::string> failure(TimePoint now, int64_t until) const;

 private:
  using StateReader = std::function<const State&()>;

  const StageConfig& settings() const { return config_.run[stage_]; }
  std::optional<std::string> failure_at_cusp(TimePoint now, const StateReader& state) const;
  /// A drag changes the orbits that the step was chosen for.
  std::optional<std::string> failure_under_drag(TimePoint now, const StateReader& state) const;
  std::optional<std::string> failure_of_trials(TimePoint now, int64_t steps, const State& state) const;

  const Config& config_;
  size_t stage_;
  Replica replica_;
  ForcesConfig forces_;
  std::vector<ExternalPotential> potentials_;
  double dt_, limit_;
  int64_t first_step_, last_step_;
  bool keeps_energy_;
  bool has_drag_ = false, has_trials_ = false;
};

}  // namespace mote
