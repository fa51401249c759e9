#include "app/run_outputs.hpp"

#include "app/messages.hpp"
#include "io/formats/psf_writer.hpp"
#include "io/output/live_channel.hpp"
#include "io/output/output_checks.hpp"

namespace mote {
namespace {

/// Until one has been timed: a checkpoint's size per particle over the speed of a busy file system.
constexpr double guessed_checkpoint_seconds_per_particle = 110 / 100e6;

/// Analysis tools take names, charges and bonds from a file of their own.
void write_topology(const RunFolder& folder, const SnapshotsConfig& contents, const System& system) {
  if (system.topology.empty() && system.charge.empty()) return;
  const std::vector<int32_t>* tags = snapshot_group(contents, system);
  write_text_file(folder / RunFolder::topology, [&](OutputFile& file) {
    tags != nullptr ? write_psf(file, system.subset(*tags)) : write_psf(file, system);
  });
}

}  // namespace

RunOutputs::RunOutputs(const RunContext& run, const Engine& engine, Moment first, const Archive* checkpoint)
    : run_(run),
      engine_(engine),
      log_(run.folder / RunFolder::log, checkpoint != nullptr),
      progress_(first, run.config, run.description.system.size(), run.quiet),
      checkpoint_seconds_(guessed_checkpoint_seconds_per_particle * run.description.system.size()) {
  if (const std::optional<SnapshotsConfig> contents = trajectory_of(run.config)) {
    snapshots_.emplace(engine.device(), run.folder / RunFolder::trajectory_name(run.config),
                       RunDescription{engine.system(), run.description.units, run.description.resolved_deck},
                       *contents, checkpoint);
    write_topology(run.folder, *contents, engine.system());
  }
  for (const std::string& name : RunFolder::table_names(run.config))
    tables_.emplace_back(run.folder / name, checkpoint != nullptr);
  if (run.pictures != nullptr) run.pictures->begin(checkpoint);
  spectators_.push_back(std::make_unique<LivePublisher>(engine, run.folder.path()));
  if (run.window != nullptr) spectators_.push_back(run.window->attach(engine, run.config));
}

void RunOutputs::on_sample(const Sample& sample) {
  log_.write(sample);
  for (const auto& spectator : spectators_) spectator->on_log_row(sample);
}

void RunOutputs::on_observation(size_t index, Moment now, const Rows& rows) {
  for (const Named<double>& row : rows) tables_[index].write({now.step, now.time, 0, row});
}

void RunOutputs::on_mergers(const Engine& engine, Moment now, std::span<const Merger> mergers) {
  if (snapshots_) snapshots_->change_system(engine.system());
  for (const Merger& merger : mergers) {
    tables_.back().write({now.step,
                          now.time,
                          0,
                          {{"id", static_cast<double>(merger.survivor)},
                           {"absorbed", static_cast<double>(merger.absorbed)},
                           {"mass", merger.mass},
                           {"radius", merger.radius}}});
  }
}

void RunOutputs::on_warning(const std::string& warning) { print_warnings({&warning, 1}); }

bool RunOutputs::on_look(const Sample& sample) {
  while (true) {
    Spectator::Pace pace = Spectator::Pace::run;
    for (const auto& spectator : spectators_) {
      if (spectator->wants_look()) spectator->look(sample);
      pace = std::max(pace, spectator->pace());
    }
    // A paused run still obeys signals and its wall time.
    if (pace != Spectator::Pace::hold || !run_.stop.reason(2 * checkpoint_seconds_).empty()) {
      return pace == Spectator::Pace::one_step;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    last_progress_ = Clock::now();
  }
}

// The one place where a checkpoint is put together. The outputs reach the disk before it does.
void RunOutputs::on_checkpoint(StageLoop& loop) {
  const Clock::time_point started = Clock::now();
  Archive archive;
  RunIdentity(run_.identity).persist(archive);
  save_labels(archive, engine_.system());
  loop.persist(archive);
  log_.save(archive);
  for (const LogWriter& table : tables_) table.save(archive);
  if (snapshots_) snapshots_->save(archive);
  if (run_.pictures != nullptr) run_.pictures->save(archive);
  run_.checkpoints.save(archive);
  last_checkpoint_ = last_progress_ = Clock::now();
  checkpoint_seconds_ = std::chrono::duration<double>(last_checkpoint_ - started).count();
}

Request RunOutputs::on_progress(const StageReport& stage, Moment moment) {
  progress_.update(stage.name, moment);
  const Clock::time_point now = Clock::now();
  const std::chrono::duration<double> since_progress = now - std::exchange(last_progress_, now);
  if (stop_reason_.empty()) {
    stop_reason_ = run_.stop.reason(2 * (checkpoint_seconds_ + since_progress.count()));
  }
  if (!stop_reason_.empty()) return Request::stop;
  const std::chrono::duration<double> since_checkpoint = now - last_checkpoint_;
  if (since_checkpoint.count() >= run_.config.output.checkpoint.every_wall.seconds)
    return Request::checkpoint;
  const auto wants_look = [](const auto& spectator) { return spectator->wants_look(); };
  return std::any_of(spectators_.begin(), spectators_.end(), wants_look) ? Request::look : Request::none;
}

void RunOutputs::finish(const StageLoop& loop, bool done) {
  if (snapshots_) {
    snapshots_->finish();
    snapshots_.reset();
  }
  log_.close();
  for (LogWriter& table : tables_) table.close();
  for (const auto& spectator : spectators_) {
    if (done) spectator->on_end(loop.step(), loop.time());
  }
  if (run_.pictures != nullptr) run_.pictures->finish(done);
}

}  // namespace mote
