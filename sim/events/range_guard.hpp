// Stops a run under gravity that has left its method's range.
//
// The energy is checked at steps that the stage alone fixes, and at its end. A check counts as output, which
// follows its step's checkpoint. So a resumed run makes it again, against whatever the deck now allows.
#pragma once

#include "sim/config/schedule.hpp"
#include "sim/events/energy_error.hpp"
#include "sim/events/orbit_checks.hpp"
#include "sim/measure/stage_report.hpp"

namespace mote {

/// A guard belongs to one replica, whose forces are gravity alone.
class RangeGuard {
 public:
  /// The config must outlive the guard.
  RangeGuard(const Config& config, Replica replica)
      : config_(config), replica_(replica), reference_(config, replica) {}

  void begin_stage() { reference_.forget(); }
  /// Call this at a stage's start, and on resuming it. The reports are those of the stages before.
  void initialize(std::span<const StageReport> earlier, const StageClock& clock, bool conserves_energy);
  void persist(Archive& archive) { reference_.persist(archive, "run/"); }

  /// The next step at which the stage must pause for a check.
  int64_t next_due(int64_t step) const { return has_checks() ? checks_.next_after(step) : max_steps; }
  bool is_due(TimePoint time_point, const StageReport& report) const;

  /// Forgets an unresolved step that has ended in a merger, or in the encounter that `until` waits for.
  void excuse_unresolved(StageReport& report) const;

  /// These two need forces with energies and virials. The error counts from the stage's start.
  EnergyError energy_error(const StageReport& report);
  /// Brings the report up to date. Returns why the run must stop, or nothing.
  std::string check(TimePoint now, bool ends_stage, StageReport& report);
  /// Returns the warnings that the report calls for, and that the guard has not given before.
  std::vector<std::string> new_warnings(const StageAccuracy& accuracy);

  /// These serve a method that makes the checks by itself. The limit is infinite if no check is to stop it.
  const EnergyChecks& checks() const { return checks_; }
  double limit_before_end() const;
  EnergyReference& reference() { return reference_; }

 private:
  const StageConfig& settings() const { return config_.run[stage_]; }
  bool has_checks() const {
    return is_on_ || checks_gains_ || (orbit_checks_ && orbit_checks_->are_repeated());
  }
  double limit() const;
  /// What the orbits at the stage's start show that its step cannot follow.
  std::optional<std::string> foreseen_failure() const;
  std::string describe_excess(const EnergyError& error, const StageAccuracy& accuracy) const;

  const Config& config_;
  Replica replica_;
  EnergyReference reference_;
  size_t stage_ = 0;
  double leapfrog_dt_ = 0, duration_ = 0;
  double earlier_error_ = 0;  ///< The sum over the stages before that had the default limit.
  bool follows_orbits_ = false;
  bool is_on_ = false;               ///< The energy is checked.
  bool checks_gains_ = false;        ///< Friction lowers the energy, so it is checked only for a rise.
  bool has_checked_orbits_ = false;  ///< This is not kept, since a resumed stage may have been lengthened.
  std::optional<OrbitChecks> orbit_checks_;
  EnergyChecks checks_;
  std::vector<std::string> warned_;
};

}  // namespace mote
