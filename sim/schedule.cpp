#include "sim/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/errors.hpp"

namespace mote {
namespace {

/// A time this close to a mark, in steps, has reached it: decimal input rarely divides exactly in binary.
constexpr double rounding_slack = 1e-4;

void set_length(const StageConfig& stage, StageClock& clock) {
  clock.dt = clock.last_dt = stage.dt;
  clock.duration = stage.steps ? static_cast<double>(*stage.steps) * stage.dt : stage.time.value();
  double steps = stage.steps ? static_cast<double>(*stage.steps) : clock.duration / stage.dt;
  if (steps > static_cast<double>(max_steps - clock.first_step)) {
    throw InputError(fmt::format("this is {:.3g} steps, and a run may have {} in all", steps, max_steps));
  }
  if (!std::isfinite(clock.first_time + clock.duration)) {
    throw InputError("the stage lasts too long to represent");
  }
  if (std::abs(steps - std::round(steps)) > 1e-12 * steps) {
    clock.last_dt = clock.duration - std::floor(steps) * stage.dt;
    steps = std::ceil(steps);
  }
  clock.last_step = clock.first_step + std::llround(steps);
}

/// How many of the schedule's marks have passed by this step. It never falls, and a step is due if it rose.
double marks_by(const StageClock& clock, const Schedule& schedule, int64_t step) {
  const int64_t into_stage = step - clock.first_step;
  switch (schedule.kind) {
    case Schedule::Kind::steps:
      return static_cast<double>(step / schedule.count);  // NOLINT(bugprone-integer-division)
    case Schedule::Kind::time:
      // A period shorter than the step picks every step.
      if (schedule.period < clock.dt) return static_cast<double>(step);
      return std::floor((clock.time_at(step) + rounding_slack * clock.dt) / schedule.period);
    case Schedule::Kind::logarithmic:
      // The marks are the powers of 10^(1 / count), rounded to whole steps.
      if (into_stage == 0) return -1;
      return std::floor(static_cast<double>(schedule.count) *
                        std::log10(static_cast<double>(into_stage) + 0.5));
    case Schedule::Kind::never:
      break;
  }
  return 0;
}

}  // namespace

bool StageClock::is_due(const Schedule& schedule, int64_t step) const {
  if (step > first_step) return marks_by(*this, schedule, step) > marks_by(*this, schedule, step - 1);
  if (schedule.kind == Schedule::Kind::steps) return step % schedule.count == 0;
  if (schedule.kind == Schedule::Kind::time) {
    return std::abs(std::remainder(first_time, schedule.period)) <= rounding_slack * dt;
  }
  return schedule.kind == Schedule::Kind::logarithmic;
}

int64_t StageClock::next_due(const Schedule& schedule, int64_t step) const {
  const double passed = marks_by(*this, schedule, step);
  int64_t due = last_step;
  while (due - step > 1) {
    const int64_t middle = step + (due - step) / 2;
    (marks_by(*this, schedule, middle) > passed ? due : step) = middle;
  }
  return due;
}

int64_t StageClock::count_due(const Schedule& schedule) const {
  const double marks = marks_by(*this, schedule, last_step) - marks_by(*this, schedule, first_step);
  return std::min<int64_t>(steps(), std::llround(marks));
}

std::vector<StageClock> stage_clocks(const Config& config) {
  std::vector<StageClock> clocks;
  StageClock clock;
  for (const StageConfig& stage : config.run) {
    clock = {.first_step = clock.last_step, .first_time = clock.time_at(clock.last_step)};
    blaming(fmt::format("run.{}", clocks.size()), [&] { set_length(stage, clock); });
    clocks.push_back(clock);
  }
  return clocks;
}

int64_t total_steps(const Config& config) {
  return config.run.empty() ? 0 : stage_clocks(config).back().last_step;
}

Schedule log_schedule(const Config& config, size_t stage) {
  const std::optional<StageOutputConfig>& own = config.run[stage].output;
  return own && own->log ? own->log->every : config.output.log.every;
}

Schedule snapshot_schedule(const Config& config, size_t stage) {
  const std::optional<StageOutputConfig>& own = config.run[stage].output;
  if (own && own->snapshots) return own->snapshots->every;
  return config.output.snapshots ? config.output.snapshots->every : Schedule{};
}

Schedule render_schedule(const Config& config, size_t stage) {
  const std::optional<StageOutputConfig>& own = config.run[stage].output;
  if (own && own->render) return own->render->every;
  return config.output.render ? config.output.render->every : Schedule{};
}

std::optional<MovieConfig> movie_of(const Config& config) {
  for (size_t stage = 0; stage < config.run.size(); ++stage) {
    if (render_schedule(config, stage).kind != Schedule::Kind::never) {
      return config.output.render.value_or(RenderConfig{}).movie;
    }
  }
  return std::nullopt;
}

std::optional<SnapshotsConfig> trajectory_of(const Config& config) {
  for (size_t stage = 0; stage < config.run.size(); ++stage) {
    if (snapshot_schedule(config, stage).kind != Schedule::Kind::never) {
      SnapshotsConfig contents = config.output.snapshots.value_or(SnapshotsConfig{});
      if (!contents.format)
        contents.format = config.forces.only_gravity() ? SnapshotFormat::gadget : SnapshotFormat::h5md;
      return contents;
    }
  }
  return std::nullopt;
}

}  // namespace mote
