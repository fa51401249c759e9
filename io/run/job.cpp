#include "io/run/job.hpp"

#include <fmt/format.h>

#include "io/formats/checkpoint/copy_archives.hpp"
#include "io/output/copy_tables.hpp"
#include "sim/config/output_plan.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

std::vector<CopyOutcome> outcomes_of(const JobPlan& plan) {
  std::vector<CopyOutcome> outcomes;
  outcomes.reserve(plan.replicas.size());
  for (const JobReplica& replica : plan.replicas)
    outcomes.push_back(
        {replica.deck.config(), replica.result, replica.status == JobReplica::Status::done, replica.error});
  return outcomes;
}

RunResult result_of(const JobPlan& plan) {
  const RunResult& first = plan.replicas.front().result;
  if (!plan.config().copies) return first;
  std::vector<const RunResult*> sound;
  for (const JobReplica& replica : plan.replicas) {
    if (replica.error.empty()) sound.push_back(&replica.result);
  }
  RunResult all = pooled(sound);
  all.particles = plan.replicas.front().system->size();
  // A mean over different temperatures would mean nothing.
  for (size_t stage = 0; plan.config().tempers() && stage < std::min(all.stages.size(), first.stages.size());
       ++stage) {
    all.stages[stage].averages = first.stages[stage].averages;
    all.stages[stage].observables = first.stages[stage].observables;
  }
  return all;
}

/// Describes the copies that failed, or is empty.
std::string losses_of(const JobPlan& plan) {
  const auto is_lost = [](const JobReplica& replica) { return !replica.error.empty(); };
  const auto first = std::ranges::find_if(plan.replicas, is_lost);
  if (first == plan.replicas.end()) return "";
  return fmt::format("{} of {} copies failed, as {} lists; the first is copy {}: {}",
                     std::count_if(first, plan.replicas.end(), is_lost), plan.replicas.size(),
                     RunFolder::outcomes, first - plan.replicas.begin(), first->error);
}

/// A resumed run gives an earlier warning again, at a later step.
std::string_view without_step(std::string_view warning) {
  return warning.starts_with("by step ") ? warning.substr(warning.find(',') + 1) : warning;
}

void print_beginning(const JobPlan& plan, const std::string& device, Precision precision) {
  const std::optional<int64_t> steps = total_steps(stage_clocks(plan.config()));
  const size_t copies = plan.replicas.size();
  fmt::print(stderr, "{}{}{} particles{} on {}\n", plan.label,
             copies > 1 ? fmt::format("{} copies of ", copies) : "", plan.replicas.front().system->total(),
             steps ? fmt::format(", {} steps", *steps) : "", device);
  if (copies > 1 && !plan.obstacle.empty())
    fmt::print(stderr, "the copies run in turn, since {} cannot share launches\n", plan.obstacle);
  for (size_t index = 0; index < plan.config().run.size() && precision == Precision::mixed; ++index) {
    if (const StageConfig& stage = plan.config().run[index]; plan.config().minimizes_in_double(stage))
      fmt::print(stderr, "stage {} runs in double, since mixed precision cannot reach its force\n",
                 stage.called(index));
  }
}

/// Prints which stages ended early, and the force error. Returns the warnings, for the job to print and keep.
std::vector<std::string> print_events(const JobPlan& plan, const std::optional<ForceError>& force_error,
                                      bool quiet) {
  std::vector<std::string> warnings;
  const Config& config = plan.config();
  for (size_t index = 0; index < config.run.size(); ++index) {
    const StageConfig& settings = config.run[index];
    std::vector<const StageResult*> unconverged;
    for (const JobReplica& replica : plan.replicas) {
      if (index >= replica.result.stages.size()) continue;
      const StageResult& stage = replica.result.stages[index];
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
  if (!force_error) return warnings;
  const std::string error = fmt::format(
      "the force error is {:.2g}, and was at most {:.3g}, on a sample of {} particles; {:g} was "
      "asked for",
      force_error->latest, force_error->worst, force_error->sample, force_error->wanted);
  if (force_error->worst > force_error->wanted) {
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

}  // namespace

Job::Job(JobPlan plan, const ChosenDevice& chosen, const RunOptions& options, const Viewers& viewers,
         bool is_alone)
    : plan_(std::move(plan)),
      chosen_(chosen),
      viewers_(viewers),
      quiet_(options.quiet),
      prints_warnings_(options.prints_warnings),
      is_alone_(is_alone),
      identity_(RunIdentity::of(plan_.deck, chosen.precision, chosen.device->info())),
      folder_(plan_.out),
      warnings_(plan_.warnings),
      start_(std::in_place, folder_, checkpoints_, options, plan_.config(), identity_),
      files_(plan_.replicas.size()),
      pending_(std::ssize(plan_.replicas)) {
  if (chosen.ranks != nullptr) identity_.platform += fmt::format(", {} ranks", chosen.ranks->size());
  if (start_->is_finished()) {
    if (!quiet_) fmt::print(stderr, "the run in {} is already finished\n", folder_.path().string());
    status_ = ExitStatus::done;
    return;
  }
  if (!quiet_) print_beginning(plan_, chosen.description, chosen.precision);
  if (start_->resumes()) take_checkpoint(start_->take_checkpoint());
  start_->check_room(std::ranges::any_of(plan_.replicas, [](const JobReplica& replica) {
    return ParticleFiles::has_topology(*replica.system);
  }));
  for (const std::string& warning : start_->warnings()) warn(warning);
}

void Job::warn(std::string warning) {
  // A checkpoint keeps a line for each.
  std::ranges::replace(warning, '\n', ' ');
  if (std::ranges::find(warnings_, without_step(warning), without_step) != warnings_.end()) return;
  warnings_.push_back(std::move(warning));
  if (prints_warnings_) print_warnings({&warnings_.back(), 1}, plan_.label);
}

void Job::take_checkpoint(Archive checkpoint) {
  if (!quiet_) {
    fmt::print(stderr, "{}resuming from the checkpoint at step {}\n", plan_.label,
               SavedProgress::in(checkpoint).step);
  }
  if (checkpoint.has("warnings")) {
    for (const std::string& warning : checkpoint.lines("warnings")) warn(warning);
  }
  if (const std::string before = RunIdentity::in(checkpoint).platform; before != identity_.platform) {
    warn(fmt::format(
        "the checkpoint is from {}, and this is {}, so the bits may differ from an unbroken run's", before,
        identity_.platform));
  }
  if (!plan_.config().copies) {
    plan_.replicas.front().saved = std::move(checkpoint);
    return;
  }
  std::vector<std::optional<Archive>> copies = saved_copies(checkpoint);
  if (copies.size() != plan_.replicas.size()) Archive::fail("copies/count");
  for (int64_t copy = 0; copy < std::ssize(copies); ++copy) {
    JobReplica& replica = plan_.replicas[copy];
    if (!(replica.saved = std::move(copies[copy]))) continue;
    check_outputs_intact(*replica.saved, folder_of(copy), folder_.record());
    if (const std::optional<LostCopy> lost = LostCopy::in(*replica.saved)) {
      replica.status = JobReplica::Status::blown_up;
      replica.error = lost->error;
      replica.result = lost->result;
      --pending_;
    }
  }
}

fs::path Job::folder_of(int64_t copy) const {
  return plan_.config().copies ? folder_ / RunFolder::copy_folder(copy) : folder_.path();
}

void Job::open() {
  start_->begin_run();
  tables_.emplace(folder_, plan_.config(), start_->resumes());
  start_.reset();
}

void Job::attach_replica(int64_t copy, Replica replica) {
  const Config& config = plan_.config();
  JobReplica& own = plan_.replicas[copy];
  if (!tables_) {
    if (viewers_.make_pictures != nullptr) {
      pictures_ = viewers_.make_pictures(replica, config, folder_.path(), quiet_);
    } else if (movie_of(config)) {
      throw InputError("output.render: the library draws no pictures; keep snapshots, and use mote render");
    }
    open();
    if (pictures_) pictures_->begin(own.saved ? &*own.saved : nullptr);
  }
  if (!files_[copy]) {
    const bool has_own_folder = config.copies && (trajectory_of(config) || config.output.final_state);
    std::string deck = !config.copies ? identity_.deck : has_own_folder ? own.deck.resolved_alone() : "";
    if (has_own_folder) {
      fs::create_directories(folder_of(copy));
      folder_.record().write_text(folder_of(copy) / RunFolder::resolved_deck, deck);
      if (own.saved) roll_back_outputs(*own.saved, folder_of(copy), folder_.record());
    }
    // A batch's copy of the system goes when the replicas regroup.
    const System& system = config.changes_bodies() ? replica.system() : *own.system;
    files_[copy] = std::make_unique<ParticleFiles>(
        folder_of(copy), &folder_.record(), replica.device(), system, own.deck.config(),
        own.saved ? &*own.saved : nullptr, std::move(deck), is_alone_);
  } else if (config.changes_bodies()) {
    files_[copy]->change_system(replica.system());
  }
  own.saved.reset();
}

// The one place where a checkpoint is put together. The outputs reach the disk before it does.
void Job::checkpoint() {
  std::vector<const Archive*> copies;
  for (size_t copy = 0; copy < plan_.replicas.size(); ++copy) {
    std::optional<Archive>& saved = plan_.replicas[copy].saved;
    if (saved && files_[copy]) files_[copy]->save(*saved);
    copies.push_back(saved ? &*saved : nullptr);
  }
  Archive of_copies;
  if (plan_.config().copies) save_copies(of_copies, copies);
  Archive& whole = plan_.config().copies ? of_copies : plan_.replicas.front().saved.value();
  identity_.save(whole);
  if (!warnings_.empty()) whole.put_lines("warnings", warnings_);
  tables_->save(whole);
  if (pictures_) pictures_->save(whole);
  checkpoints_.save(whole);
}

void Job::finish(int64_t copy, const ReplicaProgress& progress, std::optional<ForceError> force_error) {
  JobReplica& replica = plan_.replicas[copy];
  replica.status = JobReplica::Status::done;
  force_error_ = force_error;
  if (replica.saved) files_[copy]->save(*replica.saved);
  files_[copy]->close();
  files_[copy]->write_final_state(progress.replica(), progress.physical_now());
  files_[copy].reset();
  end_replica();
}

void Job::lose(int64_t copy, const BlowUp& error) {
  if (!tables_) open();
  JobReplica& replica = plan_.replicas[copy];
  replica.status = JobReplica::Status::blown_up;
  replica.error = error.what();
  replica.saved = LostCopy{replica.error, replica.result}.saved();
  files_[copy].reset();
  end_replica();
}

void Job::end_replica() {
  if (--pending_ > 0) return;
  const Document summary = close(RunStatus::done);
  if (const std::string losses = losses_of(plan_); !losses.empty()) {
    status_ = report_error(RunError(losses), plan_.label);
    return;
  }
  status_ = ExitStatus::done;
  if (!quiet_) print_ending(summary, folder_.path());
}

void Job::stop(const std::string& reason, std::optional<ForceError> force_error) {
  force_error_ = force_error;
  const Document summary = close(RunStatus::stopped);
  status_ = ExitStatus::stopped;
  if (!reason.empty()) print_stop(plan_, summary, reason);
}

void Job::fail(const std::exception& error) noexcept {
  if (status_) return;
  abandon(error);
  status_ = report_error(error, plan_.label);
}

void Job::abandon(const std::exception& error) noexcept {
  files_.clear();
  pictures_.reset();
  tables_.reset();
  try {
    if (!start_) write_summary(RunStatus::failed, error.what());
  } catch (const std::exception& second) {
    static_cast<void>(std::fprintf(stderr, "warning: %s\n", second.what()));
  }
}

Document Job::close(RunStatus status) {
  for (const std::unique_ptr<ParticleFiles>& files : files_) {
    if (files) files->close();
  }
  tables_->close();
  if (pictures_) {
    if (const std::optional<std::string> warning = pictures_->finish(status == RunStatus::done))
      warn(*warning);
  }
  pictures_.reset();
  if (plan_.config().copies) write_copy_tables(folder_, plan_.config(), outcomes_of(plan_));
  const std::string losses = status == RunStatus::done ? losses_of(plan_) : "";
  for (const std::string& warning : print_events(plan_, force_error_, quiet_)) warn(warning);
  return write_summary(losses.empty() ? status : RunStatus::failed, losses);
}

Document Job::write_summary(RunStatus status, const std::string& error) {
  RunFacts facts{plan_.place,       identity_.all_inputs(), *chosen_.device,
                 chosen_.precision, force_error_,           chosen_.ranks};
  for (const CopyOutcome& outcome : outcomes_of(plan_)) {
    if (plan_.config().copies) ++entry_for(facts.outcomes, outcome.kind());
  }
  facts.warnings = warnings_;
  Document summary = summarize(result_of(plan_), facts, status, error);
  folder_.record().note_all_closed();
  folder_.record().write_text(folder_ / RunFolder::summary, to_json(summary));
  return summary;
}

}  // namespace mote
