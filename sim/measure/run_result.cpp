#include "sim/measure/run_result.hpp"

#include <algorithm>

namespace mote {
namespace {

void add_estimates(Named<Spread>& spreads, const Named<Estimate>& estimates) {
  for (const auto& [name, estimate] : estimates) entry_for(spreads, name).add(estimate.mean);
}

Named<Estimate> estimates_of(const Named<Spread>& spreads) {
  Named<Estimate> estimates;
  for (const auto& [name, spread] : spreads) estimates.emplace_back(name, spread.estimate());
  return estimates;
}

StageResult pooled_stage(std::span<const RunResult* const> copies, size_t stage) {
  StageResult all;
  Named<Spread> averages;
  Named<Named<Spread>> observables;
  for (const RunResult* copy : copies) {
    if (stage >= copy->stages.size()) continue;
    const StageResult& own = copy->stages[stage];
    all.name = own.name;
    all.steps = std::max(all.steps, own.steps);
    all.seconds += own.seconds;
    all.list_rebuilds += own.list_rebuilds;
    all.particle_steps += own.particle_steps;
    if (own.energy_drift &&
        (!all.energy_drift || std::abs(own.energy_drift->relative) > std::abs(all.energy_drift->relative)))
      all.energy_drift = own.energy_drift;
    all.accuracy.pool(own.accuracy);
    add_estimates(averages, own.averages);
    for (const auto& [name, estimates] : own.observables)
      add_estimates(entry_for(observables, name), estimates);
  }
  all.averages = estimates_of(averages);
  for (const auto& [name, spreads] : observables) all.observables.emplace_back(name, estimates_of(spreads));
  return all;
}

}  // namespace

StageResult StageResult::of(const StageReport& report, int64_t particles) {
  StageResult result{report.name, report.steps, report.seconds, report.list_rebuilds, report.ended_by};
  result.accuracy = report.accuracy;
  result.particle_steps = static_cast<double>(particles) * static_cast<double>(report.steps);
  if (const std::optional<double> slope = report.energy_trend.slope(); slope && report.conserves_energy) {
    result.energy_drift = {(report.last_energy - report.first_energy) / std::abs(report.first_energy),
                           *slope / static_cast<double>(particles)};
  }
  for (const auto& [name, average] : report.averages) {
    Estimate& estimate = result.averages.emplace_back(name, Estimate::of(average)).second;
    if (StageReport::holds_last_value(name)) estimate.samples = 0;
  }
  if (report.exchanges && report.exchanges->tried > 0)
    result.exchange_rate =
        static_cast<double>(report.exchanges->made) / static_cast<double>(report.exchanges->tried);
  return result;
}

RunResult pooled(std::span<const RunResult* const> copies) {
  RunResult all;
  size_t stages = 0;
  for (const RunResult* copy : copies) {
    all.step = std::max(all.step, copy->step);
    all.time = std::max(all.time, copy->time);
    all.particles = std::max(all.particles, copy->particles);
    all.checkpoint_seconds += copy->checkpoint_seconds;
    stages = std::max(stages, copy->stages.size());
  }
  for (size_t stage = 0; stage < stages; ++stage) all.stages.push_back(pooled_stage(copies, stage));
  return all;
}

}  // namespace mote
