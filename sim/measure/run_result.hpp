// What a run comes to, for its summary.
#pragma once

#include "sim/config/schedule.hpp"
#include "sim/measure/stage_report.hpp"

namespace mote {

struct StageResult {
  struct Drift {
    double relative = 0, per_particle_per_time = 0;
  };

  std::string name;
  int64_t steps = 0;
  double seconds = 0;
  int64_t list_rebuilds = 0;
  std::string ended_by;
  std::optional<Drift> energy_drift;
  Named<Estimate> averages;
  Named<Named<Estimate>> observables;
  std::optional<double> exchange_rate;  ///< The fraction of swaps with the next hotter copy that were made.
  double particle_steps = 0;
  StageAccuracy accuracy;

  static StageResult of(const StageReport& report, int64_t particles);
};

struct RunResult {
  int64_t step = 0;
  double time = 0;
  int64_t particles = 0;
  double checkpoint_seconds = 0;
  std::vector<StageResult> stages;
  std::vector<TimePoint> stage_ends;  ///< The last is as far as the run has got. Copies have none in common.
};

/// Pools independent copies. It sums their work, and takes the farthest of their steps and times, the worst
/// of their drifts, and the mean of each result with its standard error.
RunResult pooled(std::span<const RunResult* const> copies);

}  // namespace mote
