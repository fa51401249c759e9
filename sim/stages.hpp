// The stage loop: the one place that decides when to step and when to report, for every device.
#pragma once

#include "sim/observables/sample.hpp"
#include "sim/observables/statistics.hpp"

namespace mote {

constexpr int64_t max_steps = int64_t{1} << 53;

/// A stage given a time that is no multiple of dt ends with one shorter step.
struct StageLength {
  int64_t steps = 0;
  double last_dt = 0;
  double duration = 0;
};

StageLength length_of(const StageConfig& stage);
int64_t total_steps(const Config& config);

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
};

class RunListener {
 public:
  virtual ~RunListener() = default;
  virtual void on_sample(const Sample& sample) = 0;
  /// The engine's velocities are level with its positions.
  virtual void on_snapshot(const Engine& engine, int64_t step, double time) = 0;
  virtual void on_progress(const StageReport& stage, int64_t step) = 0;
};

class StageLoop {
 public:
  StageLoop(Engine& engine, const Config& config, RunListener& listener)
      : engine_(engine), config_(config), listener_(listener) {}

  void run();

  /// These stay valid if run() throws.
  int64_t step() const { return step_; }
  double time() const { return time_; }
  const std::vector<StageReport>& reports() const { return reports_; }

 private:
  void run_stage(const StageConfig& stage, StageReport& report);
  int64_t next_output_step() const;
  void write_snapshot_if_due();

  Engine& engine_;
  const Config& config_;
  RunListener& listener_;
  int64_t step_ = 0;
  double time_ = 0;
  std::vector<StageReport> reports_;
};

}  // namespace mote
