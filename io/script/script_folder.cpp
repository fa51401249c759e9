// What a ScriptedRun does with folders and checkpoints.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "io/deck/sections/key_path.hpp"
#include "io/formats/checkpoint/checkpoint_file.hpp"
#include "io/formats/checkpoint/stored_system.hpp"
#include "io/script/scripted_run.hpp"
#include "io/support/output_file.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

constexpr const char* state_was_given =
    "a script has set the state, so the deck alone does not give this run";

/// Returns the file of the particles that a script gave, if it did.
std::optional<fs::path> first_particles_of(const Config& config) {
  const std::optional<fs::path>& file = config.system.front().file;
  return file && file->filename() == ScriptedRun::first_particles ? file : std::nullopt;
}

}  // namespace

ScriptedRun::ScriptedRun(const fs::path& checkpoint, std::span<const std::string> overrides,
                         ScriptOptions options)
    : options_(std::move(options)), owns_folder_(has_folder()), checkpoint_mark_(mark_of_checkpoint()) {
  restore(checkpoint, overrides);
  live().prepare();
}

void ScriptedRun::restore(const fs::path& path, std::span<const std::string> overrides) {
  const Archive checkpoint = read_checkpoint(path);
  const RunIdentity identity = RunIdentity::in(checkpoint);
  std::istringstream text(identity.deck);
  Document source = read_deck_source(text, "the checkpoint's deck", overrides);
  if (first_particles_of(identity.read_deck().config()))
    set_key(source, "system.0.file",
            Document::text(fs::absolute(path).replace_filename(first_particles).string()));
  take_source(std::move(source));
  const Deck deck = deck_with(stages_);
  options_.device.precision =
      identity.precision == precision_name(Precision::full) ? Precision::full : Precision::mixed;
  set_up_afresh(deck);
  const std::vector<std::string> obstacles =
      obstacles_to_resuming(checkpoint, RunIdentity::of(deck, device_->precision, device_->device->info()));
  if (!obstacles.empty())
    throw InputError(fmt::format("cannot resume, because it would not be the same run:\n  {}",
                                 fmt::join(obstacles, "\n  ")));
  build(deck, &checkpoint);
}

std::string ScriptedRun::mark_of_checkpoint() const {
  // The preamble has the checksum of the rest.
  const fs::path path = options_.out / RunFolder::checkpoint;
  return has_folder() && fs::exists(path) ? first_bytes(path, 512) : "";
}

void ScriptedRun::keep_first_particles(const fs::path& folder, FolderRecord* record) const {
  const std::optional<fs::path> file = first_particles_of(config());
  const fs::path kept = folder / first_particles;
  if (!file || is_same_file(*file, kept)) return;
  const auto copy = [&] {
    replace_file(kept, [&](const fs::path& partial) {
      fs::copy_file(*file, partial, fs::copy_options::overwrite_existing);
    });
  };
  record != nullptr ? record->write(kept, copy) : copy();
}

/// The script's own file goes when the script ends, and the resolved deck must still run.
void ScriptedRun::name_kept_particles(const RunFolder& folder) const {
  const fs::path kept = folder / first_particles;
  if (first_particles_of(config()).value_or(kept) == kept) return;
  Document source = source_;
  set_key(source, "system.0.file", Document::text(kept.string()));
  source.add("run", Document::list(stages_));
  folder.record().write_text(folder / RunFolder::resolved_deck, Deck(std::move(source), folder_).resolved());
}

void ScriptedRun::take_new_folder() {
  if (stages_begun() > 0)
    throw InputError(
        "snapshots and pictures need a folder from the first stage on; make the simulation with out=");
  fs::path out = "mote_out";
  for (int count = 2; fs::exists(out) || !fs::create_directory(out); ++count)
    out = fmt::format("mote_out_{}", count);
  options_.out = fs::absolute(out);
}

bool ScriptedRun::run_in_folder(std::vector<Document> stages, bool ends_stage, const ScriptCalls& calls) {
  const Deck deck = deck_with(stages);
  const bool has_begun = stages_begun() > 0;
  if (owns_folder_ && mark_of_checkpoint() != checkpoint_mark_)
    throw InputError(
        fmt::format("another run has changed {} since this simulation last used it", options_.out.string()));
  if (has_begun && ends_stage) live().check_stage_can_end();
  const RunOptions options{.device = options_.device,
                           .resume = has_begun,
                           .overwrite = !has_begun && (options_.overwrite || owns_folder_),
                           .quiet = true,
                           .prints_warnings = false};
  JobPlan plan(deck, options_.device, options_.out, {}, "", false);
  if (has_begun) check_precision(deck);
  if (!has_begun) device_->precision = choose_precision(options_.device, &deck.config());
  Job job(std::move(plan), *device_, options, options_.viewers, true);
  if (job.status()) return true;
  const std::vector<Document> earlier = std::exchange(stages_, std::move(stages));
  const auto note_outcome = [&] {
    std::ranges::remove_copy(job.warnings(), std::back_inserter(warnings_), state_was_given);
    if (!owns_folder_ || std::exchange(checkpoint_mark_, mark_of_checkpoint()) == checkpoint_mark_ ||
        checkpoint_mark_.empty())
      return;
    given_state_.reset();
    has_ended_stage_ = false;
  };
  bool is_done = false;
  try {
    is_done = run_job(job, deck, ends_stage, calls);
  } catch (const std::exception& error) {
    job.abandon(error);
    note_outcome();
    stages_ = earlier;
    go_back_to_checkpoint();
    throw;
  }
  note_outcome();
  return is_done;
}

bool ScriptedRun::run_job(Job& job, const Deck& deck, bool ends_stage, const ScriptCalls& calls) {
  JobReplica& replica = job.replicas().front();
  const bool resumes = replica.saved.has_value();
  system_ = replica.system;
  build(deck, resumes ? &*replica.saved : nullptr);
  Simulation& simulation = live();
  simulation.prepare();
  job.attach_replica(0, simulation.engine());
  owns_folder_ = true;
  if (!resumes) keep_first_particles(options_.out, &job.folder().record());
  name_kept_particles(job.folder());
  if (given_state_) job.warn(state_was_given);
  ScriptListener listener(simulation, &job, nullptr, warnings_, calls);
  if (resumes && (ends_stage || has_ended_stage_)) simulation.end_stage(&listener);
  if (resumes && given_state_) {
    simulation.set_states({&*given_state_, 1});
    // Without this, a run that was killed would resume with the state that the script replaced.
    listener.checkpoint();
  }
  listener.begin_calls();
  const bool is_done = simulation.run(listener);
  simulation.reopen();
  // The loop takes no checkpoint after a stage with no steps.
  if (simulation.progress().reports().back().steps == 0) listener.checkpoint();
  replica.result = simulation.progress().result();
  is_done ? job.finish(0, simulation.progress(), simulation.engine().force_error())
          : job.stop("", simulation.engine().force_error());
  return is_done;
}

void ScriptedRun::go_back_to_checkpoint() {
  if (!owns_folder_ || checkpoint_mark_.empty()) return build(deck_with(stages_), nullptr);
  restore(options_.out / RunFolder::checkpoint, {});
  if (has_ended_stage_) end_stage();
  if (given_state_) live().set_states({&*given_state_, 1});
}

void ScriptedRun::save(const fs::path& checkpoint) {
  check_is_sound();
  if (stages_begun() == 0) throw InputError("there is nothing to save before the first stage");
  if (has_frames(config()))
    throw InputError(fmt::format(
        "a run with snapshots or pictures can go on only beside them, so resume {} or a copy of it",
        options_.out.string()));
  Archive archive;
  live().persist(archive);
  save_labels(archive, system());
  RunIdentity::of(deck_with(stages_), device_->precision, device_->device->info()).save(archive);
  keep_first_particles(checkpoint.parent_path(), nullptr);
  replace_file(checkpoint, [&](const fs::path& partial) { write_checkpoint(partial, archive); });
}

}  // namespace mote
