#include "app/run_outputs.hpp"

namespace mote {
namespace {

/// Until one has been timed: a checkpoint's size per particle over the speed of a busy file system.
constexpr double guessed_checkpoint_seconds_per_particle = 110 / 100e6;

}  // namespace

RunOutputs::RunOutputs(const RunContext& run, Device& device, int64_t first_step, const Archive* checkpoint)
    : run_(run),
      log_(run.folder / RunFolder::log, checkpoint != nullptr),
      progress_(first_step, total_steps(run.config), run.description.system.size(), run.quiet),
      checkpoint_seconds_(guessed_checkpoint_seconds_per_particle * run.description.system.size()) {
  if (const std::optional<SnapshotsConfig> contents = trajectory_of(run.config)) {
    snapshots_.emplace(device, run.folder / RunFolder::trajectory, run.description, *contents, checkpoint);
  }
}

// The one place where a checkpoint is put together. The outputs reach the disk before it does.
void RunOutputs::on_checkpoint(StageLoop& loop) {
  const Clock::time_point started = Clock::now();
  Archive archive;
  RunIdentity(run_.identity).persist(archive);
  save_labels(archive, run_.description.system);
  loop.persist(archive);
  log_.save(archive);
  if (snapshots_) snapshots_->save(archive);
  run_.checkpoints.save(archive);
  last_checkpoint_ = last_progress_ = Clock::now();
  checkpoint_seconds_ = std::chrono::duration<double>(last_checkpoint_ - started).count();
}

Request RunOutputs::on_progress(const StageReport& stage, int64_t step) {
  progress_.update(stage.name, step);
  const Clock::time_point now = Clock::now();
  const std::chrono::duration<double> since_progress = now - std::exchange(last_progress_, now);
  if (stop_reason_.empty()) {
    stop_reason_ = run_.stop.reason(2 * (checkpoint_seconds_ + since_progress.count()));
  }
  if (!stop_reason_.empty()) return Request::stop;
  const std::chrono::duration<double> since_checkpoint = now - last_checkpoint_;
  return since_checkpoint.count() >= run_.config.output.checkpoint.every_wall.seconds ? Request::checkpoint
                                                                                      : Request::none;
}

void RunOutputs::finish() {
  if (snapshots_) {
    snapshots_->drain();
    snapshots_.reset();
    sync_to_disk(run_.folder / RunFolder::trajectory);
  }
  log_.close();
  sync_to_disk(run_.folder / RunFolder::log);
}

}  // namespace mote
