// The stage loop: the one place that decides when to step, report and checkpoint, for every device and
// method.
//
// A checkpoint is taken after a moment's physics and before its output. Resuming evaluates the forces again,
// which gives the same bits, and carries on with that output. A finished run can therefore be lengthened,
// and its files come out as if it had been that long from the start.
#pragma once

#include <chrono>

#include "sim/events/watch.hpp"
#include "sim/integrators/integrator.hpp"
#include "sim/observables/observer.hpp"
#include "sim/stage_report.hpp"

namespace mote {

/// What the world outside wants of the loop. It is granted within a step.
enum class Request { none, look, checkpoint, stop };

class StageLoop;

/// At each of these calls but on_progress(), velocities are level with positions.
class RunListener {
 public:
  virtual ~RunListener() = default;
  virtual void on_sample(const Sample& /*sample*/) {}
  virtual void on_snapshot(const Engine& /*engine*/, int64_t /*step*/, double /*time*/) {}
  virtual void on_picture(int64_t /*step*/, double /*time*/) {}
  /// `index` is the observable's place in the deck.
  virtual void on_observation(size_t /*index*/, Moment /*now*/, const Rows& /*rows*/) {}
  /// The engine has a new system. Its last one lives until this returns.
  virtual void on_mergers(const Engine& /*engine*/, Moment /*now*/, std::span<const Merger> /*mergers*/) {}
  /// At the start, and after Request::look. Time spent in here is not the stage's. Returns whether to call
  /// again after exactly one step.
  virtual bool on_look(const Sample& /*sample*/) { return false; }
  /// Once for each thing that a term warns of.
  virtual void on_warning(const std::string& /*warning*/) {}
  virtual void on_checkpoint(StageLoop& /*loop*/) {}
  virtual Request on_progress(const StageReport& /*stage*/, Moment /*now*/) { return Request::none; }
};

class StageLoop {
 public:
  StageLoop(Engine& engine, const Config& config);

  /// Everything that the rest of the run depends on. Restore before prepare().
  void persist(Archive& archive);
  /// Evaluates the first forces, and so takes the memory that they need.
  void prepare();
  /// Returns false if it stopped early, at a checkpoint.
  bool run(RunListener& listener);

  /// These stay valid if run() throws.
  int64_t step() const { return now_.step; }
  double time() const { return now_.time; }
  const std::vector<StageReport>& reports() const { return reports_; }
  const std::vector<Observer>& observers() const { return observers_; }
  /// Time spent on checkpoints, which the stages' own times leave out.
  double checkpoint_seconds() const { return checkpoint_seconds_; }

  /// Where a checkpoint stands: its stage, counted from 0, and its step.
  static std::pair<size_t, int64_t> position_in(const Archive& archive);
  /// That stage's clock under this deck, and the moment.
  static std::pair<StageClock, Moment> clock_in(const Archive& archive, const Config& config);

 private:
  /// The schedules are those of these outputs, then each observable's.
  enum Output : size_t { log, snapshots, pictures, observables };

  size_t stage() const { return reports_.size() - 1; }
  bool stage_is_over() const { return clock_.is_over(now_) || !reports_.back().ended_by.empty(); }
  bool run_is_over() const;
  bool is_due(size_t output, Moment moment) const;
  Moment next_goal() const;
  bool wants_tallies(Moment goal) const;

  void begin_stage();
  void take_forces_of(size_t stage, const StageClock& clock);
  void equip();
  bool finish_stage(RunListener& listener);
  void settle(RunListener& listener);
  void merge(std::span<const std::pair<int32_t, int32_t>> pairs, RunListener& listener);
  void ensure_forces(bool with_tallies);
  Sample sample();
  void report(RunListener& listener);
  void note_progress();

  Engine& engine_;
  const Config& config_;
  std::vector<Observer> observers_;
  std::vector<std::string> last_columns_;
  std::vector<std::string> warnings_;
  std::optional<size_t> own_forces_;  ///< The stage whose terms the engine has, in place of the deck's.
  double degrees_of_freedom_ = 0;
  std::vector<StageReport> reports_;
  StageClock clock_;
  std::vector<Schedule> schedules_;
  std::unique_ptr<Integrator> integrator_;
  std::optional<Watch> watch_;
  Moment now_;
  std::vector<bool> written_;  ///< For this moment, which two stages may share.
  bool has_forces_ = false, has_tallies_ = false;
  bool look_due_ = true;
  bool single_step_ = false;
  double checkpoint_seconds_ = 0;
  int64_t rebuilds_counted_ = 0;
  std::chrono::steady_clock::time_point time_counted_;
};

}  // namespace mote
