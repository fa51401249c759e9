// Friction, migration and unsteady potentials leave no energy to check, so the orbits are checked in its
// place.
#pragma once

#include "sim/config/schedule.hpp"
#include "sim/events/energy_error.hpp"

namespace mote {

class OrbitChecks {
 public:
  /// The config must outlive it. `limit` is the largest energy error of a trial orbit.
  OrbitChecks(const Config& config, size_t stage, Replica replica, const StageClock& clock, double limit);

  bool has_any() const { return has_drag_ || has_trials_; }
  /// Returns why the run must stop. Trial orbits go on to the step `until`.
  std::optional<std::string> failure(TimePoint now, int64_t until) const;

 private:
  using StateReader = std::function<const State&()>;

  const StageConfig& settings() const { return config_.run[stage_]; }
  /// A drag changes the orbits that the step was chosen for.
  std::optional<std::string> failure_under_drag(TimePoint now, const StateReader& state) const;
  std::optional<std::string> failure_of_trials(TimePoint now, int64_t steps, const State& state) const;

  const Config& config_;
  size_t stage_;
  Replica replica_;
  ForcesConfig forces_;
  double dt_, limit_;
  int64_t last_step_;
  bool has_drag_, has_trials_;
};

}  // namespace mote
