// One replica's way through the stages: its clock, its reports, and when its output is due.
#pragma once

#include "sim/events/event_detector.hpp"
#include "sim/events/mass_loss.hpp"
#include "sim/events/range_guard.hpp"
#include "sim/forces/bonded_images.hpp"
#include "sim/integrators/common/integrator.hpp"
#include "sim/measure/run_result.hpp"
#include "sim/observables/observer.hpp"
#include "sim/run/run_listener.hpp"

namespace mote {

/// Where a saved replica stands in its deck.
struct SavedProgress {
  size_t stage = 0;
  int64_t step = 0;
  int64_t steps_into_stage = 0;
  bool is_waiting = false;  ///< Its stage is over, and all of its output written.
  int64_t bodies = 0;       ///< That its engine had, or zero if that is all.
  int64_t living = 0;       ///< That its integrator has left, or zero if that is the same.

  static SavedProgress in(const Archive& archive);
};

/// Returns the saved stage's clock under this deck, and the saved time point.
std::pair<StageClock, TimePoint> saved_clock(const Archive& archive, const Config& config);

class ReplicaProgress {
 public:
  /// The engine and the config must outlive this object.
  ReplicaProgress(Engine& engine, int32_t replica, const Config& config);

  Replica replica() const { return {engine_, replica_}; }
  const Config& config() const { return config_; }
  size_t stage() const { return reports_.size() - 1; }
  const StageConfig& settings() const { return config_.run[stage()]; }
  const StageClock& clock() const { return clock_; }
  TimePoint now() const { return now_; }
  TimeFlow time_flow() const;
  /// Output shows this time, which falls in a backward stage.
  TimePoint physical_now() const { return {now_.step, time_flow().physical(now_.time), now_.between_steps}; }
  const std::vector<StageReport>& reports() const { return reports_; }
  StageReport& report() { return reports_.back(); }
  RunResult result() const;

  bool stage_is_over() const { return clock_.is_over(now_) || !reports_.back().ended_by.empty(); }
  bool follows_escape() const;
  /// Stages of no length may remain.
  bool run_is_over() const;
  bool is_finished() const {
    return reports_.size() == config_.run.size() && stage_is_over() && is_reported_;
  }

  /// Saves or restores the clock, the reports and the observables. Restore this before the engine.
  void persist(Archive& archive);
  /// Saves or restores the event detector, which initialize() made.
  void persist_events(Archive& archive) { events_->persist(archive); }

  void begin_stage();
  void end_early(bool with_output);
  /// Makes the schedules and checks that belong to the present stage and system.
  void initialize(bool goes_apart);

  TimePoint next_goal(int64_t latest_step) const;
  /// The request is for an integrator that takes each replica to its own goal.
  AdvanceRequest next_request(int64_t latest_step) const;
  bool wants_energy_virials(TimePoint goal) const;
  void arrive(TimePoint time_point, bool is_short_of_goal);
  /// Whether an advance was interrupted before this replica had reached its own goal.
  bool is_under_way() const { return is_under_way_; }
  bool is_reported() const { return is_reported_; }

  /// Throws RunError if a molecule has stretched across half of a thin box.
  void check_bonded_images() const;
  EventDetector& events() { return *events_; }
  /// Returns the system with its new masses, if any are due to change now.
  std::optional<System> after_mass_loss();
  /// `energy` is called only if need be.
  void look_for_end(const Integrator& integrator, const std::function<double()>& energy);

  /// These two need forces with energies and virials, the second only if wants_energy_virials() says so.
  Sample sample(const Integrator::Extras& extras) const;
  /// A time point where two stages meet is reported by both, and written once. Throws BlowUp, once its rows
  /// are written, if the stage has left its method's range.
  void write_output(RunListener& listener, const Integrator::Extras& extras);
  bool has_output_due() const;
  bool logs_now() const { return is_due(log, now_); }

  double checkpoint_seconds = 0;  ///< The stages' own times leave these out.
  std::optional<int64_t> living;  ///< It is set while the replica waits for an engine with so few bodies.

 private:
  /// The schedules are those of these outputs, then each observable's.
  enum Output : size_t { log, snapshots, pictures, observables };

  bool is_due(size_t output, TimePoint time_point) const;
  /// Returns zero if no checks are needed.
  int64_t steps_between_image_checks() const;
  /// Throws BlowUp if a thermostat is taking a drift for heat.
  void check_drift() const;
  void write_log_row(RunListener& listener, const Integrator::Extras& extras, bool is_new);

  Engine& engine_;
  int32_t replica_;
  const Config& config_;
  std::vector<ObservableSampler> samplers_;
  std::vector<std::string> last_columns_, value_columns_;
  double degrees_of_freedom_ = 0;
  std::optional<double> drifting_mass_;  ///< The whole mass, if the thermostat cannot remove a drift.
  std::vector<StageReport> reports_;
  StageClock clock_;
  std::vector<Schedule> schedules_;
  std::unique_ptr<EventDetector> events_;
  std::vector<int64_t> escaped_;       ///< The ids of the bodies that had left when the stage began.
  std::unique_ptr<RangeGuard> guard_;  ///< Null unless the forces are gravity alone.
  std::optional<BondedImages> bonded_images_;
  std::optional<MassTracks> tracks_;
  std::map<int64_t, double> first_masses_;  ///< By id. It is empty unless some stage has mass loss.
  double masses_time_ = 0;                  ///< The physical time for which the masses hold.
  TimePoint now_;
  std::vector<int32_t> written_;  ///< For this time point, which two stages may share.
  bool is_reported_ = false, is_under_way_ = false;
  bool method_checks_energy_ = false, is_out_of_range_ = false;
};

}  // namespace mote
