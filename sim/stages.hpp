// The stage loop: the one place that decides when to step, report and checkpoint, for every device.
//
// A checkpoint is taken after a step's physics and before its output. Resuming evaluates the forces again,
// which gives the same bits, and carries on with that output. A finished run can therefore be lengthened,
// and its files come out as if it had been that long from the start.
#pragma once

#include <chrono>

#include "sim/observables/sample.hpp"
#include "sim/observables/statistics.hpp"
#include "sim/schedule.hpp"

namespace mote {

struct StageReport {
  std::string name;
  int64_t steps = 0;  ///< Taken so far.
  double seconds = 0;
  int64_t list_rebuilds = 0;
  bool conserves_energy = false;
  Named<BlockAverage> averages;
  Trend energy_trend;
  double first_energy = 0;
  double last_energy = 0;

  void add(const Sample& sample);
  void persist(Archive& archive, const std::string& prefix);
};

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
  /// At the start, and after Request::look. Time spent in here is not the stage's. Returns whether to call
  /// again after exactly one step.
  virtual bool on_look(const Sample& /*sample*/) { return false; }
  virtual void on_checkpoint(StageLoop& /*loop*/) {}
  virtual Request on_progress(const StageReport& /*stage*/, int64_t /*step*/) { return Request::none; }
};

class StageLoop {
 public:
  StageLoop(Engine& engine, const Config& config)
      : engine_(engine), config_(config), clocks_(stage_clocks(config)) {}

  /// Everything that the rest of the run depends on. Restore before prepare().
  void persist(Archive& archive);
  /// Evaluates the first forces, and so takes the memory that they need.
  void prepare() { engine_.evaluate(step_); }
  /// Returns false if it stopped early, at a checkpoint.
  bool run(RunListener& listener);

  /// These stay valid if run() throws.
  int64_t step() const { return step_; }
  double time() const { return reports_.empty() ? 0 : clock().time_at(step_); }
  const std::vector<StageReport>& reports() const { return reports_; }
  /// Time spent on checkpoints, which the stages' own times leave out.
  double checkpoint_seconds() const { return checkpoint_seconds_; }

  /// Where a checkpoint stands: its stage, counted from 0, and its step.
  static std::pair<size_t, int64_t> position_in(const Archive& archive);

 private:
  size_t stage() const { return reports_.size() - 1; }
  const StageClock& clock() const { return clocks_[stage()]; }
  bool logs_at(int64_t step) const;
  bool snapshots_at(int64_t step) const { return clock().is_due(snapshot_schedule(config_, stage()), step); }

  bool renders_at(int64_t step) const { return clock().is_due(render_schedule(config_, stage()), step); }
  int64_t next_stop(int64_t end) const;

  void begin_stage(RunListener& listener);
  bool finish_stage(RunListener& listener);
  bool step_until(int64_t end, double dt, RunListener& listener);
  void report_step(RunListener& listener);
  void note_progress();

  Engine& engine_;
  const Config& config_;
  std::vector<StageClock> clocks_;
  std::vector<StageReport> reports_;
  int64_t step_ = 0;
  int64_t last_logged_step_ = -1;
  int64_t last_snapshot_step_ = -1;
  int64_t last_picture_step_ = -1;
  bool look_due_ = true;
  bool single_step_ = false;
  double checkpoint_seconds_ = 0;
  int64_t rebuilds_counted_ = 0;
  std::chrono::steady_clock::time_point time_counted_;
};

}  // namespace mote
