#include "io/run/job_messages.hpp"

#include <fmt/format.h>

#include "io/job/messages.hpp"
#include "sim/run/replica_progress.hpp"

namespace mote {

void print_beginning(const JobPlan& plan, const std::string& device, Precision precision) {
  const std::optional<int64_t> steps = total_steps(stage_clocks(plan.config()));
  const size_t copies = plan.members.size();
  fmt::print(stderr, "{}{}{} particles{} on {}\n", plan.label,
             copies > 1 ? fmt::format("{} copies of ", copies) : "", plan.members.front().system->total(),
             steps ? fmt::format(", {} steps", *steps) : "", device);
  if (copies > 1 && !plan.obstacle.empty())
    fmt::print(stderr, "the copies run in turn, since {} cannot share launches\n", plan.obstacle);
  for (size_t index = 0; index < plan.config().run.size() && precision == Precision::mixed; ++index) {
    if (const StageConfig& stage = plan.config().run[index]; plan.config().minimizes_in_double(stage))
      fmt::print(stderr, "stage {} runs in double, since mixed precision cannot reach its force\n",
                 stage.called(index));
  }
}

void print_resuming(const JobPlan& plan, const Archive& checkpoint) {
  fmt::print(stderr, "{}resuming from the checkpoint at step {}\n", plan.label,
             SavedProgress::in(checkpoint).step);
}

std::vector<std::string> print_events(const JobPlan& plan, const std::optional<ForceError>& error_check,
                                      bool quiet) {
  std::vector<std::string> warnings;
  const Config& config = plan.config();
  for (size_t index = 0; index < config.run.size(); ++index) {
    const StageConfig& settings = config.run[index];
    std::vector<const StageResult*> unconverged;
    for (const JobReplica& member : plan.members) {
      if (index >= member.result.stages.size()) continue;
      const StageResult& stage = member.result.stages[index];
      if (settings.minimize && stage.ended_by.empty() && stage.steps == settings.steps)
        unconverged.push_back(&stage);
      if (!quiet && !config.copies && !stage.ended_by.empty())
        fmt::print(stderr, "{}stage {} ended after {} steps, by {}\n", plan.label, stage.name, stage.steps,
                   stage.ended_by);
    }
    if (unconverged.empty()) continue;
    warnings.push_back(
        fmt::format("stage {} took all its {} steps, and a force is still above {:g}{}",
                    unconverged.front()->name, *settings.steps, settings.minimize->force,
                    config.copies ? fmt::format(" in {} of the copies", unconverged.size()) : ""));
  }
  if (!error_check) return warnings;
  const std::string error = fmt::format(
      "the force error is {:.2g}, and was at most {:.2g}, on a sample of {} particles; {:g} was "
      "asked for",
      error_check->latest, error_check->worst, error_check->sample, error_check->wanted);
  if (error_check->worst > error_check->wanted) {
    warnings.push_back(error);
  } else if (!quiet) {
    fmt::print(stderr, "{}\n", error);
  }
  return warnings;
}

void print_stop(const JobPlan& plan, const Document& summary, const std::string& reason) {
  std::vector<StageClock> clocks = stage_clocks(plan.config());
  if (const std::vector<Document>& stages = summary.find("stages")->items; !stages.empty()) {
    const auto steps_in = [](const Document& part) { return std::stoll(part.scalar_at({"steps"})); };
    begin_stage_at(clocks, stages.size() - 1, {steps_in(summary) - steps_in(stages.back())});
  }
  const std::optional<int64_t> steps = total_steps(clocks);
  fmt::print(stderr, "{}stopped by {} at step {}{}, with a checkpoint; run again with --resume\n", plan.label,
             reason, summary.scalar_at({"steps"}),
             steps ? fmt::format(" of {}", *steps)
                   : fmt::format(", time {:g}", std::stod(summary.scalar_at({"time"}))));
}

void print_ending(const Document& summary, const std::filesystem::path& folder) {
  const std::vector<Document>& stages = summary.find("stages")->items;
  for (const Document& stage : stages) {
    if (stage.find("energy_error")->is_null()) continue;
    const auto figure = [&](const char* key) { return std::stod(stage.scalar_at({key})); };
    fmt::print(stderr, "the energy error{} is {:.2g}, and was at most {:.2g} in size\n",
               stages.size() > 1 ? " of stage " + stage.scalar_at({"name"}) : "", figure("energy_error"),
               figure("worst_energy_error"));
  }
  const auto number = [&](const char* key) { return std::stod(summary.scalar_at({key})); };
  if (const Document* outcomes = summary.find("outcomes")) {
    std::string counts;
    for (size_t k = 0; k < outcomes->keys.size(); ++k)
      counts += fmt::format("{}{} {}", k > 0 ? ", " : "", outcomes->items[k].scalar, outcomes->keys[k]);
    fmt::print(stderr, "outcomes: {}\n", counts);
  }
  fmt::print(stderr, "done: {} steps in {}, {:.3g} particle-steps/s; results are in {}\n",
             summary.scalar_at({"steps"}), describe_duration(number("loop_seconds")),
             number("particle_steps_per_second"), folder.string());
}

void print_profile(const Profile::Totals& totals) {
  double whole = 0;
  for (const auto& [name, seconds] : totals) whole += seconds;
  fmt::print("{:<36} {:>10} {:>7}\n", "activity", "seconds", "share");
  for (const auto& [name, seconds] : totals)
    fmt::print("{:<36} {:>10.4f} {:>6.1f}%\n", name, seconds, 100 * seconds / whole);
}

}  // namespace mote
