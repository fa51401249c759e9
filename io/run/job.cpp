#include "io/run/job.hpp"

#include <fmt/format.h>

#include "io/formats/checkpoint/copy_archives.hpp"
#include "io/output/copy_means.hpp"
#include "io/output/outcomes.hpp"
#include "io/run/job_messages.hpp"
#include "sim/config/output_plan.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

std::vector<CopyOutcome> outcomes_of(const JobPlan& plan) {
  std::vector<CopyOutcome> outcomes;
  outcomes.reserve(plan.members.size());
  for (const JobReplica& member : plan.members)
    outcomes.push_back(
        {member.deck.config(), member.result, member.status == JobReplica::Status::done, member.error});
  return outcomes;
}

RunResult result_of(const JobPlan& plan) {
  const RunResult& first = plan.members.front().result;
  if (!plan.config().copies) return first;
  std::vector<const RunResult*> sound;
  for (const JobReplica& member : plan.members) {
    if (member.error.empty()) sound.push_back(&member.result);
  }
  RunResult all = pooled(sound);
  all.particles = plan.members.front().system->size();
  // A mean over different temperatures would mean nothing.
  for (size_t stage = 0; plan.config().tempers() && stage < std::min(all.stages.size(), first.stages.size());
       ++stage) {
    all.stages[stage].averages = first.stages[stage].averages;
    all.stages[stage].observables = first.stages[stage].observables;
  }
  return all;
}

/// Empty if no copy failed.
std::string losses_of(const JobPlan& plan) {
  const auto is_lost = [](const JobReplica& member) { return !member.error.empty(); };
  const auto first = std::find_if(plan.members.begin(), plan.members.end(), is_lost);
  if (first == plan.members.end()) return "";
  return fmt::format("{} of {} copies failed, as {} lists; the first is copy {}: {}",
                     std::count_if(first, plan.members.end(), is_lost), plan.members.size(),
                     RunFolder::outcomes, first - plan.members.begin(), first->error);
}

/// A resumed run gives an earlier warning again, at a later step.
std::string_view without_step(std::string_view warning) {
  return warning.starts_with("by step ") ? warning.substr(warning.find(',') + 1) : warning;
}

constexpr const char* warnings_entry = "warnings";

std::vector<std::string> saved_warnings(const Archive& checkpoint) {
  return checkpoint.has(warnings_entry) ? checkpoint.lines(warnings_entry) : std::vector<std::string>();
}

}  // namespace

Job::Job(JobPlan plan, const ChosenDevice& chosen, const RunSetting& setting, bool is_alone)
    : plan_(std::move(plan)),
      chosen_(chosen),
      viewers_(setting.viewers),
      quiet_(setting.options.quiet),
      is_alone_(is_alone),
      identity_(RunIdentity::of(plan_.deck, chosen.precision, chosen.device->info())),
      folder_(plan_.out),
      warnings_(plan_.warnings),
      start_(std::in_place, folder_, checkpoints_, setting.options, plan_.config(), identity_),
      files_(plan_.members.size()),
      pending_(std::ssize(plan_.members)) {
  if (chosen.ranks != nullptr) identity_.platform += fmt::format(", {} ranks", chosen.ranks->size());
  if (start_->is_finished()) {
    if (!quiet_) fmt::print(stderr, "the run in {} is already finished\n", folder_.path().string());
    status_ = ExitStatus::done;
    return;
  }
  if (!quiet_) print_beginning(plan_, chosen.description, chosen.precision);
  if (start_->resumes()) take_checkpoint(start_->take_checkpoint());
  start_->check_room(std::ranges::any_of(
      plan_.members, [](const JobReplica& member) { return ParticleFiles::has_topology(*member.system); }));
  for (const std::string& warning : start_->warnings()) warn(warning);
}

void Job::warn(std::string warning) {
  // A checkpoint keeps a line for each.
  std::ranges::replace(warning, '\n', ' ');
  if (std::ranges::find(warnings_, without_step(warning), without_step) == warnings_.end())
    print_warnings({&warnings_.emplace_back(std::move(warning)), 1}, plan_.label);
}

void Job::take_checkpoint(Archive checkpoint) {
  if (!quiet_) print_resuming(plan_, checkpoint);
  for (const std::string& warning : saved_warnings(checkpoint)) warn(warning);
  if (const std::string before = RunIdentity::in(checkpoint).platform; before != identity_.platform) {
    warn(fmt::format(
        "the checkpoint is from {}, and this is {}, so the bits may differ from an unbroken run's", before,
        identity_.platform));
  }
  if (!plan_.config().copies) {
    plan_.members.front().saved = std::move(checkpoint);
    return;
  }
  std::vector<std::optional<Archive>> copies = saved_copies(checkpoint);
  if (copies.size() != plan_.members.size()) Archive::fail("copies/count");
  for (int64_t copy = 0; copy < std::ssize(copies); ++copy) {
    JobReplica& member = plan_.members[copy];
    if (!(member.saved = std::move(copies[copy]))) continue;
    check_outputs_intact(*member.saved, folder_of(copy), folder_.record());
    if (const std::optional<LostCopy> lost = LostCopy::in(*member.saved)) {
      member.status = JobReplica::Status::blown_up;
      member.error = lost->error;
      member.result = lost->result;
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
  JobReplica& member = plan_.members[copy];
  if (!tables_) {
    pictures_ = viewers_.make_pictures(replica, config, folder_.path(), quiet_);
    open();
    if (pictures_) pictures_->begin(member.saved ? &*member.saved : nullptr);
  }
  if (!files_[copy]) {
    const bool has_own_folder = config.copies && (trajectory_of(config) || config.output.final_state);
    std::string deck = !config.copies ? identity_.deck : has_own_folder ? member.deck.resolved_alone() : "";
    if (has_own_folder) {
      fs::create_directories(folder_of(copy));
      folder_.record().write_text(folder_of(copy) / RunFolder::resolved_deck, deck);
      if (member.saved) roll_back_outputs(*member.saved, folder_of(copy), folder_.record());
    }
    // A batch's copy of the system goes when the members regroup.
    const System& system = config.merges() ? replica.system() : *member.system;
    files_[copy] = std::make_unique<ParticleFiles>(
        folder_of(copy), &folder_.record(), replica.device(), system, member.deck.config(),
        member.saved ? &*member.saved : nullptr, std::move(deck), is_alone_);
  }
  member.saved.reset();
}

// The one place where a checkpoint is put together. The outputs reach the disk before it does.
void Job::checkpoint() {
  std::vector<const Archive*> copies;
  for (size_t copy = 0; copy < plan_.members.size(); ++copy) {
    std::optional<Archive>& saved = plan_.members[copy].saved;
    if (saved && files_[copy]) files_[copy]->save(*saved);
    copies.push_back(saved ? &*saved : nullptr);
  }
  Archive of_copies;
  if (plan_.config().copies) save_copies(of_copies, copies);
  Archive& whole = plan_.config().copies ? of_copies : plan_.members.front().saved.value();
  identity_.save(whole);
  if (!warnings_.empty()) whole.put_lines(warnings_entry, warnings_);
  tables_->save(whole);
  if (pictures_) pictures_->save(whole);
  checkpoints_.save(whole);
}

void Job::finish(int64_t copy, const ReplicaProgress& progress, std::optional<ForceError> error_check) {
  JobReplica& member = plan_.members[copy];
  member.status = JobReplica::Status::done;
  error_check_ = error_check;
  if (member.saved) files_[copy]->save(*member.saved);
  files_[copy]->close();
  files_[copy]->write_final_state(progress.replica(), progress.now());
  files_[copy].reset();
  end_member();
}

void Job::lose(int64_t copy, const BlowUp& error) {
  if (!tables_) open();
  JobReplica& member = plan_.members[copy];
  member.status = JobReplica::Status::blown_up;
  member.error = error.what();
  member.saved = LostCopy{member.error, member.result}.saved();
  files_[copy].reset();
  end_member();
}

void Job::end_member() {
  if (--pending_ > 0) return;
  const Document summary = close(RunStatus::done);
  if (const std::string losses = losses_of(plan_); !losses.empty()) {
    status_ = report_error(RunError(losses), plan_.label);
    return;
  }
  status_ = ExitStatus::done;
  if (!quiet_) print_ending(summary, folder_.path());
}

void Job::stop(const std::string& reason, std::optional<ForceError> error_check) {
  error_check_ = error_check;
  const Document summary = close(RunStatus::stopped);
  status_ = ExitStatus::stopped;
  print_stop(plan_, summary, reason);
}

void Job::fail(const std::exception& error) noexcept {
  if (status_) return;
  files_.clear();
  pictures_.reset();
  tables_.reset();
  try {
    if (!start_) write_summary(RunStatus::failed, error.what());
  } catch (const std::exception& second) {
    report_warning(second);
  }
  status_ = report_error(error, plan_.label);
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
  if (plan_.config().copies) {
    const std::vector<CopyOutcome> copies = outcomes_of(plan_);
    write_copy_means(folder_, plan_.config(), copies);
    folder_.record().write_text(folder_ / RunFolder::outcomes,
                                [&](OutputFile& file) { write_outcomes(file, copies); });
  }
  const std::string losses = status == RunStatus::done ? losses_of(plan_) : "";
  for (const std::string& warning : print_events(plan_, error_check_, quiet_)) warn(warning);
  return write_summary(losses.empty() ? status : RunStatus::failed, losses);
}

Document Job::write_summary(RunStatus status, const std::string& error) {
  RunFacts facts{plan_.place,       identity_.all_inputs(), *chosen_.device,
                 chosen_.precision, error_check_,           chosen_.ranks};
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
