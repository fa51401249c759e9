#include "io/output/outcomes.hpp"

#include <fmt/format.h>

#include "io/support/csv_fields.hpp"
#include "sim/builders/astro/perturbation.hpp"

namespace mote {
namespace {

/// A minimisation is meant to converge, so that counts only if nothing follows it.
std::optional<size_t> first_stage_ended_early(const CopyOutcome& copy) {
  const std::vector<StageResult>& stages = copy.result.stages;
  for (size_t stage = 0; stage < stages.size(); ++stage) {
    if (!stages[stage].ended_by.empty() && (!copy.config.run[stage].minimize || stage + 1 == stages.size()))
      return stage;
  }
  return std::nullopt;
}

std::string first_reason(const CopyOutcome& copy) {
  const std::optional<size_t> stage = first_stage_ended_early(copy);
  return stage ? copy.result.stages[*stage].ended_by : "";
}

TimePoint time_point_of_outcome(const CopyOutcome& copy) {
  const std::optional<size_t> stage = first_stage_ended_early(copy);
  return stage && copy.error.empty() ? copy.result.stage_ends[*stage]
                                     : TimePoint{copy.result.step, copy.result.time};
}

void add_drawn_elements(const Config& config, Named<double>& figures) {
  for (uint32_t part = 0; part < config.system.size(); ++part) {
    const auto& bodies = config.system[part].bodies;
    for (uint32_t index = 0; bodies && index < bodies->size(); ++index) {
      const BodyConfig& body = (*bodies)[index];
      Named<double> drawn;
      perturbed(body, index, {static_cast<uint64_t>(config.seed), part}, &drawn);
      const std::string prefix = (config.system.size() > 1 ? fmt::format("part{}_", part) : "") +
                                 body.name.value_or(fmt::format("body{}", index));
      for (const auto& [element, value] : drawn)
        figures.emplace_back(fmt::format("{}_{}", prefix, element), value);
    }
  }
}

Named<double> figures_of_copy(const CopyOutcome& copy) {
  Named<double> figures;
  add_drawn_elements(copy.config, figures);
  if (copy.result.stages.empty() || !copy.error.empty()) return figures;
  for (size_t stage = 0; stage < copy.result.stages.size(); ++stage) {
    const StageConfig& settings = copy.config.run[stage];
    if (!settings.tempering) continue;
    entry_for(figures, "thermostat") = settings.thermostat->temperature.from;
    entry_for(figures, "exchange_rate") = copy.result.stages[stage].exchange_rate.value_or(std::nan(""));
  }
  const StageResult& last = copy.result.stages.back();
  if (last.energy_drift) figures.emplace_back("energy_drift", last.energy_drift->relative);
  const auto add = [&](const std::string& name, const Estimate& estimate) {
    figures.emplace_back(name + "_mean", estimate.mean);
    figures.emplace_back(name + "_error", estimate.error);
  };
  for (const auto& [name, estimate] : last.averages) add(name, estimate);
  for (const auto& [observable, estimates] : last.observables) {
    for (const auto& [name, estimate] : estimates) add(fmt::format("{}_{}", observable, name), estimate);
  }
  return figures;
}

}  // namespace

std::string CopyOutcome::kind() const {
  if (!error.empty()) return error.starts_with(out_of_range_prefix) ? "out_of_range" : "blow_up";
  const std::string reason = first_reason(*this);
  if (!reason.empty()) return reason.substr(0, reason.find(':'));
  return is_done ? "completed" : "unfinished";
}

std::string CopyOutcome::detail() const {
  if (!error.empty()) return error;
  const std::string reason = first_reason(*this);
  return reason.empty() ? reason : reason.substr(reason.find(':') + 2);
}

void write_outcomes(OutputFile& file, std::span<const CopyOutcome> copies) {
  Named<std::vector<double>> columns;
  for (size_t copy = 0; copy < copies.size(); ++copy) {
    for (const auto& [name, value] : figures_of_copy(copies[copy])) {
      std::vector<double>& column = entry_for(columns, name);
      column.resize(copies.size(), std::nan(""));
      column[copy] = value;
    }
  }
  std::string text = "copy,seed,outcome,steps,time";
  for (const auto& [name, column] : columns) text += "," + csv_text(name);
  file.write(text + ",detail\n");
  for (size_t copy = 0; copy < copies.size(); ++copy) {
    const CopyOutcome& own = copies[copy];
    const TimePoint when = time_point_of_outcome(own);
    text = fmt::format("{},{},{},{},{}", copy, own.config.seed, own.kind(), when.step, when.time);
    for (const auto& [name, column] : columns)
      text += std::isnan(column[copy]) ? "," : fmt::format(",{}", column[copy]);
    file.write(text + "," + csv_text(own.detail()) + "\n");
  }
}

}  // namespace mote
