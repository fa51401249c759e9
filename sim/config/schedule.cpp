#include "sim/config/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/errors.hpp"

namespace mote {
namespace {

/// A time this close to a mark, in steps, has reached it: decimal input rarely divides exactly in binary.
constexpr double rounding_slack = 1e-4;

void set_length(const StageConfig& stage, StageClock& clock) {
  clock.dt = clock.last_dt = stage.minimize ? 0 : stage.dt.value();
  clock.duration = stage.steps ? static_cast<double>(*stage.steps) * clock.dt : stage.time.value();
  double steps = stage.steps ? static_cast<double>(*stage.steps) : clock.duration / clock.dt;
  if (steps > static_cast<double>(max_steps - clock.first_step)) {
    throw InputError(fmt::format("this is {:.3g} steps, and a run may have {} in all", steps, max_steps));
  }
  if (!std::isfinite(clock.first_time + clock.duration)) {
    throw InputError("the stage lasts too long to represent");
  }
  if (std::abs(steps - std::round(steps)) > 1e-12 * steps) {
    clock.last_dt = clock.duration - std::floor(steps) * clock.dt;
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
    case Schedule::Kind::redshifts:
    case Schedule::Kind::never:
      break;
  }
  return 0;
}

bool has_unknown_steps(const std::vector<StageClock>& clocks) {
  return std::ranges::any_of(clocks, [](const StageClock& clock) {
    return clock.is_adaptive && !clock.background && clock.duration > 0;
  });
}

/// A mark this close to an end of the stage, in periods, is taken for that end.
bool is_near_mark(double time, double period) {
  return std::abs(std::remainder(time, period)) <= 1e-9 * period;
}

/// Returns the times of the listed redshifts. One that is close to an end of the stage is taken for that end.
std::vector<double> times_of_redshifts(const StageClock& clock, const Schedule& schedule) {
  std::vector<double> times;
  const Background& background = clock.background.value();
  for (const double redshift : schedule.redshifts) {
    double& time =
        times.emplace_back(background.time_at(std::min(1 / (1 + redshift), background.last_scale_factor())));
    for (const double end : {clock.first_time, clock.end_time()}) {
      if (std::abs(time - end) <= 1e-7 * end) time = end;
    }
  }
  return times;
}

}  // namespace

TimePoint StageClock::next_break(TimePoint now) const {
  if (is_adaptive) return {last_step, end_time()};
  return time_point_at(now.step < last_whole_step() ? last_whole_step() : last_step);
}

bool StageClock::is_due(const Schedule& schedule, TimePoint time_point) const {
  if (!is_adaptive) return is_due(schedule, time_point.step);
  if (schedule.kind == Schedule::Kind::redshifts)
    return std::ranges::count(times_of_redshifts(*this, schedule), time_point.time) > 0;
  if (schedule.kind != Schedule::Kind::time)
    return !time_point.between_steps && is_due(schedule, time_point.step);
  if (is_start(time_point) || time_point.time == end_time())
    return is_near_mark(time_point.time, schedule.period);
  return time_point.time == std::round(time_point.time / schedule.period) * schedule.period;
}

void StageClock::stop_for(const Schedule& schedule, TimePoint now, TimePoint& goal) const {
  if (schedule.kind == Schedule::Kind::never) return;
  if (schedule.kind == Schedule::Kind::redshifts) {
    for (const double time : times_of_redshifts(*this, schedule))
      goal.time = time > now.time ? std::min(goal.time, time) : goal.time;
  } else if (schedule.kind == Schedule::Kind::steps) {
    goal.step = std::min(goal.step, now.step + schedule.count - now.step % schedule.count);
  } else if (!is_adaptive || schedule.kind != Schedule::Kind::time) {
    // The search is slow beside a step of a few bodies, and needless if no mark comes before the goal.
    if (marks_by(*this, schedule, goal.step) > marks_by(*this, schedule, now.step))
      goal.step = next_due(schedule, now.step);
  } else {
    const double slack = 1e-9 * schedule.period;
    const double after = std::max(now.time, first_time + slack);
    const double nearest = std::round(after / schedule.period);
    const double mark = (nearest * schedule.period > after ? nearest : nearest + 1) * schedule.period;
    if (mark > now.time && mark < end_time() - slack) goal.time = std::min(goal.time, mark);
  }
}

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
  if (schedule.kind == Schedule::Kind::redshifts)
    return std::ranges::count_if(times_of_redshifts(*this, schedule),
                                 [&](double time) { return time > first_time && time <= end_time(); });
  if (is_adaptive && schedule.kind == Schedule::Kind::time)
    return std::llround(std::min(duration / schedule.period, 1e15));
  const double marks = marks_by(*this, schedule, last_step) - marks_by(*this, schedule, first_step);
  return std::min<int64_t>(steps(), std::llround(marks));
}

StageClock stage_clock(const StageConfig& stage, TimePoint first) {
  StageClock clock{.first_step = first.step, .first_time = first.time, .is_adaptive = stage.is_adaptive()};
  if (stage.mass_loss) clock.mass_changes = {.kind = Schedule::Kind::time, .period = stage.mass_loss->every};
  if (const std::optional<Expansion>& expansion = stage.expansion) {
    clock.background = expansion->background;
    clock.last_step = first.step + expansion->steps;
    clock.duration =
        stage.is_empty() ? 0 : expansion->background.time_at(expansion->last_scale_factor) - first.time;
  } else if (clock.is_adaptive) {
    clock.last_step = stage.steps ? first.step + *stage.steps : max_steps;
    clock.duration = stage.time.value_or(INFINITY);
  } else {
    set_length(stage, clock);
  }
  return clock;
}

std::vector<StageClock> stage_clocks(const Config& config) {
  std::vector<StageClock> clocks;
  TimePoint end{0, config.forces.first_time()};
  for (const StageConfig& stage : config.run) {
    StageClock clock =
        with_key(fmt::format("run.{}", clocks.size()), [&] { return stage_clock(stage, end); });
    const bool is_open = clock.is_adaptive && !stage.expansion;
    if (is_open && stage.steps) clock.duration = 0;
    if (is_open && stage.time) clock.last_step = clock.first_step;
    end = {clock.last_step, clock.end_time()};
    clocks.push_back(clock);
  }
  return clocks;
}

void begin_stage_at(std::vector<StageClock>& clocks, size_t stage, TimePoint first) {
  const int64_t steps = first.step - clocks[stage].first_step;
  const double time = first.time - clocks[stage].first_time;
  for (size_t later = stage; later < clocks.size(); ++later) {
    clocks[later].first_step += steps;
    clocks[later].last_step += steps;
    clocks[later].first_time += time;
  }
}

std::optional<int64_t> total_steps(const std::vector<StageClock>& clocks) {
  if (has_unknown_steps(clocks)) return std::nullopt;
  return clocks.empty() ? 0 : clocks.back().last_step;
}

double share_done(const std::vector<StageClock>& clocks, TimePoint now) {
  const bool by_time = has_unknown_steps(clocks);
  return std::min(1.0, by_time
                           ? now.time / clocks.back().end_time()
                           : static_cast<double>(now.step) / static_cast<double>(clocks.back().last_step));
}

}  // namespace mote
