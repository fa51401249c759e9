// When a stage's steps fall, and which of them a schedule picks. Output never shortens a step.
#pragma once

#include "sim/config.hpp"

namespace mote {

constexpr int64_t max_steps = int64_t{1} << 53;

/// A stage laid on the run's steps. One given a time that is no multiple of dt ends with a shorter step.
struct StageClock {
  int64_t first_step = 0;
  int64_t last_step = 0;
  double first_time = 0;
  double duration = 0;
  double dt = 0;
  double last_dt = 0;

  int64_t steps() const { return last_step - first_step; }
  int64_t last_whole_step() const { return last_dt == dt ? last_step : last_step - 1; }
  double time_at(int64_t step) const {
    return first_time + (step == last_step ? duration : static_cast<double>(step - first_step) * dt);
  }

  /// Whether the schedule picks this step of the stage, which may be its first.
  bool is_due(const Schedule& schedule, int64_t step) const;
  /// The first step after this one that the schedule picks, or else the last.
  int64_t next_due(const Schedule& schedule, int64_t step) const;
  /// About how many of the stage's steps the schedule picks.
  int64_t count_due(const Schedule& schedule) const;
};

/// One clock for each stage. Throws KeyError if the run is too long.
std::vector<StageClock> stage_clocks(const Config& config);
int64_t total_steps(const Config& config);

/// A stage's own schedule, or else the deck's.
Schedule log_schedule(const Config& config, size_t stage);
Schedule snapshot_schedule(const Config& config, size_t stage);
Schedule render_schedule(const Config& config, size_t stage);

/// What the trajectory holds, if any stage writes one.
std::optional<SnapshotsConfig> trajectory_of(const Config& config);
/// The size and rate of the pictures, if any stage renders some.
std::optional<MovieConfig> movie_of(const Config& config);

}  // namespace mote
