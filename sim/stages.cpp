#include "sim/stages.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/integrators/verlet.hpp"

namespace mote {
namespace {

using Clock = std::chrono::steady_clock;

int64_t rebuilds_of(const Engine& engine) {
  return engine.lists() != nullptr ? engine.lists()->rebuilds() : 0;
}

double seconds_since(Clock::time_point& mark) {
  const Clock::time_point earlier = std::exchange(mark, Clock::now());
  return std::chrono::duration<double>(mark - earlier).count();
}

}  // namespace

void StageReport::add(const Sample& sample) {
  if (averages.empty()) {
    first_energy = sample.total_energy;
    for (const auto& [column, value] : sample.columns) averages.emplace_back(column, BlockAverage());
  }
  for (size_t column = 0; column < averages.size(); ++column) {
    averages[column].second.add(sample.columns.at(column).second);
  }
  energy_trend.add(sample.time, sample.total_energy);
  last_energy = sample.total_energy;
}

void StageReport::persist(Archive& archive, const std::string& prefix) {
  archive.keep(prefix + "name", name);
  archive.keep(prefix + "steps", steps);
  archive.keep(prefix + "seconds", seconds);
  archive.keep(prefix + "list_rebuilds", list_rebuilds);
  archive.keep(prefix + "conserves_energy", conserves_energy);
  archive.keep(prefix + "first_energy", first_energy);
  archive.keep(prefix + "last_energy", last_energy);
  energy_trend.persist(archive, prefix + "energy_trend");
  std::vector<std::string> columns;
  for (const auto& [column, average] : averages) columns.push_back(column);
  archive.keep(prefix + "columns", columns);
  averages.resize(columns.size());
  for (size_t index = 0; index < columns.size(); ++index) {
    averages[index].first = columns[index];
    averages[index].second.persist(archive, prefix + "averages/" + columns[index]);
  }
}

std::pair<size_t, int64_t> StageLoop::position_in(const Archive& archive) {
  return {archive.get<size_t>("run/stage"), archive.get<int64_t>("run/step")};
}

void StageLoop::persist(Archive& archive) {
  auto current = static_cast<int64_t>(stage());
  archive.keep("run/stage", current);
  if (current < 0 || current >= std::ssize(clocks_)) Archive::fail("run/stage");
  reports_.resize(current + 1);
  for (size_t index = 0; index < reports_.size(); ++index) {
    reports_[index].persist(archive, fmt::format("run/stages/{}/", index));
  }
  archive.keep("run/step", step_);
  archive.keep("run/last_logged_step", last_logged_step_);
  archive.keep("run/last_snapshot_step", last_snapshot_step_);
  archive.keep("run/checkpoint_seconds", checkpoint_seconds_);
  engine_.persist(archive);
}

bool StageLoop::run(RunListener& listener) {
  time_counted_ = Clock::now();
  rebuilds_counted_ = rebuilds_of(engine_);
  const bool resumed = !reports_.empty();
  if (resumed) {
    report_step(listener);
    if (!finish_stage(listener)) return false;
  }
  while (reports_.size() < clocks_.size()) {
    begin_stage(listener);
    if (!finish_stage(listener)) return false;
  }
  return true;
}

void StageLoop::begin_stage(RunListener& listener) {
  const StageConfig& settings = config_.run[reports_.size()];
  StageReport& report = reports_.emplace_back();
  report.name = settings.name.value_or(std::to_string(stage()));
  report.conserves_energy = !settings.thermostat;
  report_step(listener);
}

bool StageLoop::finish_stage(RunListener& listener) {
  const bool finished = step_until(clock().last_whole_step(), clock().dt, listener) &&
                        step_until(clock().last_step, clock().last_dt, listener);
  note_progress();
  return finished;
}

bool StageLoop::logs_at(int64_t step) const {
  return step == clock().first_step || step == clock().last_step ||
         clock().is_due(log_schedule(config_, stage()), step);
}

// A step where two stages meet is reported by both, and written once.
void StageLoop::report_step(RunListener& listener) {
  if (logs_at(step_)) {
    const Sample sample = take_sample(engine_, step_, time(), reports_.back().conserves_energy);
    reports_.back().add(sample);
    if (std::exchange(last_logged_step_, step_) != step_) listener.on_sample(sample);
  }
  if (snapshots_at(step_) && std::exchange(last_snapshot_step_, step_) != step_) {
    listener.on_snapshot(engine_, step_, time());
  }
  if (renders_at(step_) && std::exchange(last_picture_step_, step_) != step_)
    listener.on_picture(step_, time());
  if (std::exchange(look_due_, false)) {
    note_progress();
    single_step_ = listener.on_look(take_sample(engine_, step_, time(), reports_.back().conserves_energy));
    time_counted_ = Clock::now();
  }
}

void StageLoop::note_progress() {
  StageReport& report = reports_.back();
  report.steps = step_ - clock().first_step;
  report.seconds += seconds_since(time_counted_);
  report.list_rebuilds += rebuilds_of(engine_) - rebuilds_counted_;
  rebuilds_counted_ = rebuilds_of(engine_);
}

int64_t StageLoop::next_stop(int64_t end) const {
  int64_t stop = single_step_ ? step_ + 1 : end;
  for (const Schedule& schedule : {log_schedule(config_, stage()), snapshot_schedule(config_, stage()),
                                   render_schedule(config_, stage()), config_.output.checkpoint.every}) {
    stop = std::min(stop, clock().next_due(schedule, step_));
  }
  return stop;
}

bool StageLoop::step_until(int64_t end, double dt, RunListener& listener) {
  std::vector<Langevin> thermostats;
  if (const std::optional<ThermostatConfig>& bath = config_.run[stage()].thermostat) {
    thermostats.push_back({static_cast<uint64_t>(config_.seed), bath->temperature, bath->damping});
  }
  Verlet integrator(engine_, dt, thermostats);
  const CheckpointConfig& checkpoints = config_.output.checkpoint;
  const bool frames_need_energy =
      config_.output.snapshots && config_.output.snapshots->has(SnapshotField::energy);
  while (step_ < end) {
    const int64_t stop = next_stop(end);
    Request request = single_step_ ? Request::look : Request::none;
    const bool tallies =
        single_step_ || logs_at(stop) || renders_at(stop) || (frames_need_energy && snapshots_at(stop));
    integrator.advance(step_, stop - step_, tallies, [&](int64_t step) {
      step_ = step;
      note_progress();
      request = std::max(request, listener.on_progress(reports_.back(), step));
      return request == Request::none;
    });
    const bool at_end = step_ == clocks_.back().last_step;
    if (at_end ? checkpoints.at_end
               : request >= Request::checkpoint || clock().is_due(checkpoints.every, step_)) {
      listener.on_checkpoint(*this);
      checkpoint_seconds_ += seconds_since(time_counted_);
    }
    if (request == Request::stop && !at_end) return false;
    // A request that comes with the last phase is too late for tallies, and will come again.
    look_due_ = single_step_ || (request == Request::look && (tallies || step_ < stop));
    report_step(listener);
  }
  return true;
}

}  // namespace mote
