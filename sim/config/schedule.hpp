// When a stage's steps fall, and which of them a schedule picks. Output never shortens a step.
#pragma once

#include "sim/config/config.hpp"

namespace mote {

constexpr int64_t max_steps = int64_t{1} << 53;

/// A point of a run. An integrator that chooses its steps can give output at a time between two.
struct TimePoint {
  int64_t step = 0;
  double time = 0;
  bool between_steps = false;

  bool operator==(const TimePoint& other) const { return step == other.step && time == other.time; }
};

/// A stage laid on the run's steps. One given a time that is no multiple of dt ends with a shorter step.
/// In a minimisation no time passes. An adaptive one has no dt, and knows only its last step or its duration.
struct StageClock {
  int64_t first_step = 0;
  int64_t last_step = 0;
  double first_time = 0;
  double duration = 0;
  double dt = 0;
  double last_dt = 0;
  bool is_adaptive = false;
  Schedule mass_changes;
  /// A comoving stage has this. It counts as adaptive, but knows both its steps and its duration.
  std::optional<Background> background;

  int64_t steps() const { return last_step - first_step; }
  int64_t last_whole_step() const { return last_dt == dt ? last_step : last_step - 1; }
  double dt_from(int64_t step) const { return step == last_whole_step() ? last_dt : dt; }
  double time_into(int64_t step) const {
    return step == last_step ? duration : static_cast<double>(step - first_step) * dt;
  }
  double time_at(int64_t step) const { return first_time + time_into(step); }
  RampSpan ramps() const { return {first_step, last_step}; }

  TimePoint time_point_at(int64_t step) const { return {step, time_at(step)}; }
  double end_time() const { return first_time + duration; }
  bool is_start(TimePoint time_point) const { return time_point == TimePoint{first_step, first_time}; }
  bool is_over(TimePoint time_point) const {
    return time_point.step >= last_step || (is_adaptive && time_point.time >= end_time());
  }
  /// Whether an adaptive method must end a step at this time. For mere output it steps a copy.
  bool ends_step_at(double time) const {
    return time == end_time() || is_due(mass_changes, TimePoint{-1, time, true});
  }
  /// Returns the start of a shortened last step if that is still ahead, and otherwise the stage's end.
  TimePoint next_break(TimePoint now) const;

  /// Whether the schedule picks this time point, which may be the stage's first.
  bool is_due(const Schedule& schedule, TimePoint time_point) const;
  /// Brings the goal forward to the next time point that the schedule picks.
  void stop_for(const Schedule& schedule, TimePoint now, TimePoint& goal) const;
  /// These two are for a stage with fixed steps.
  bool is_due(const Schedule& schedule, int64_t step) const;
  int64_t next_due(const Schedule& schedule, int64_t step) const;
  /// About how many of the stage's steps the schedule picks.
  int64_t count_due(const Schedule& schedule) const;
};

/// Throws InputError if the run would be too long.
StageClock stage_clock(const StageConfig& stage, TimePoint first);

/// One clock for each stage, if none ends early. Whatever an adaptive stage leaves open counts as zero.
/// Throws KeyError if the run is too long.
std::vector<StageClock> stage_clocks(const Config& config);
/// Moves a stage and those after it to where it really began.
void begin_stage_at(std::vector<StageClock>& clocks, size_t stage, TimePoint first);
/// Returns the most steps that the run can take, or nothing if a stage chooses its own.
std::optional<int64_t> total_steps(const std::vector<StageClock>& clocks);
/// How much of the run is done, from 0 to 1.
double share_done(const std::vector<StageClock>& clocks, TimePoint now);

}  // namespace mote
