#include "sim/stages.hpp"

#include <fmt/core.h>

#include "kernels/core/errors.hpp"
#include "sim/integrators/verlet.hpp"

namespace mote {
namespace {

int64_t next_multiple(int64_t step, int64_t every) { return (step / every + 1) * every; }

int64_t rebuilds_of(const Engine& engine) {
  return engine.lists() != nullptr ? engine.lists()->rebuilds() : 0;
}

}  // namespace

StageLength length_of(const StageConfig& stage) {
  if (stage.steps) return {*stage.steps, stage.dt, static_cast<double>(*stage.steps) * stage.dt};
  const double time = stage.time.value();
  const double exact = time / stage.dt;
  if (exact > static_cast<double>(max_steps)) {
    throw InputError(fmt::format("this is {:.3g} steps, more than the limit of {}", exact, max_steps));
  }
  // Decimal input rarely divides exactly in binary; such a remainder is rounding, not a step.
  const double nearest = std::round(exact);
  if (std::abs(exact - nearest) <= 1e-12 * nearest) return {static_cast<int64_t>(nearest), stage.dt, time};
  return {static_cast<int64_t>(std::ceil(exact)), time - std::floor(exact) * stage.dt, time};
}

int64_t total_steps(const Config& config) {
  int64_t steps = 0;
  for (size_t index = 0; index < config.run.size(); ++index) {
    blaming(fmt::format("run.{}", index), [&] {
      steps += length_of(config.run[index]).steps;
      if (steps > max_steps) throw InputError(fmt::format("the run is longer than {} steps", max_steps));
    });
  }
  return steps;
}

void StageReport::add(const Sample& sample) {
  if (averages.empty()) {
    first_energy = sample.total_energy;
    for (const auto& [column, value] : sample.columns) averages.emplace_back(column, BlockAverage());
  }
  for (size_t column = 0; column < averages.size(); ++column) {
    averages[column].second.add(sample.columns[column].second);
  }
  energy_trend.add(sample.time, sample.total_energy);
  last_energy = sample.total_energy;
}

void StageLoop::run() {
  engine_.evaluate(step_);
  for (const StageConfig& stage : config_.run) {
    StageReport& report = reports_.emplace_back();
    report.name = stage.name.value_or(std::to_string(reports_.size() - 1));
    report.conserves_energy = !stage.thermostat;
    const Sample start = take_sample(engine_, step_, time_, !stage.thermostat);
    report.add(start);
    if (reports_.size() == 1) {
      listener_.on_sample(start);
      write_snapshot_if_due();
    }
    run_stage(stage, report);
  }
}

int64_t StageLoop::next_output_step() const {
  const OutputConfig& output = config_.output;
  const int64_t log = next_multiple(step_, output.log.every);
  return output.snapshots ? std::min(log, next_multiple(step_, output.snapshots->every)) : log;
}

void StageLoop::write_snapshot_if_due() {
  const std::optional<SnapshotsConfig>& snapshots = config_.output.snapshots;
  if (snapshots && step_ % snapshots->every == 0) listener_.on_snapshot(engine_, step_, time_);
}

void StageLoop::run_stage(const StageConfig& stage, StageReport& report) {
  const StageLength length = length_of(stage);
  const int64_t first_step = step_;
  const int64_t last_step = first_step + length.steps;
  const int64_t last_whole_step = length.last_dt == stage.dt ? last_step : last_step - 1;
  const double first_time = time_;
  const int64_t first_rebuilds = rebuilds_of(engine_);
  std::vector<Langevin> thermostats;
  if (stage.thermostat) {
    thermostats.push_back(
        {static_cast<uint64_t>(config_.seed), stage.thermostat->temperature, stage.thermostat->damping});
  }

  const auto started = std::chrono::steady_clock::now();
  const auto reached = [&](int64_t step) {
    step_ = step;
    report.steps = step - first_step;
    time_ = first_time + (step == last_step ? length.duration : static_cast<double>(report.steps) * stage.dt);
    report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
    report.list_rebuilds = rebuilds_of(engine_) - first_rebuilds;
    listener_.on_progress(report, step);
  };
  const auto step_until = [&](int64_t end, double dt) {
    Verlet integrator(engine_, dt, thermostats);
    while (step_ < end) {
      const int64_t stop = std::min(end, next_output_step());
      const bool logs = stop == last_step || stop % config_.output.log.every == 0;
      integrator.advance(step_, stop - step_, logs, reached);
      if (logs) {
        const Sample sample = take_sample(engine_, step_, time_, !stage.thermostat);
        report.add(sample);
        listener_.on_sample(sample);
      }
      write_snapshot_if_due();
    }
  };
  step_until(last_whole_step, stage.dt);
  step_until(last_step, length.last_dt);
  reached(last_step);
}

}  // namespace mote
