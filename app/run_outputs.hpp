#pragma once

#include "app/progress.hpp"
#include "app/viewing/viewing.hpp"
#include "io/checkpoint/checkpoint_store.hpp"
#include "io/checkpoint/run_identity.hpp"
#include "io/output/log_writer.hpp"
#include "io/output/snapshot_writer.hpp"
#include "sim/stages.hpp"

namespace mote {

struct RunContext {
  const RunFolder& folder;
  const CheckpointStore& checkpoints;
  const Config& config;
  const RunDescription& description;
  const RunIdentity& identity;
  const StopRequests& stop;
  RunPictures* pictures;  ///< These two may be null.
  RunWindow* window;
  bool quiet;
};

/// Takes what the stage loop reports to the run's folder and the terminal, and tells it when to checkpoint.
class RunOutputs final : public RunListener {
 public:
  /// With a checkpoint, goes on with the files, which must have been rolled back to it.
  RunOutputs(const RunContext& run, const Engine& engine, Moment first, const Archive* checkpoint);

  void on_sample(const Sample& sample) override;
  void on_snapshot(const Engine& engine, int64_t step, double time) override {
    snapshots_.value().submit(engine, step, time);
  }
  void on_picture(int64_t step, double time) override { run_.pictures->take(step, time); }
  void on_observation(size_t index, Moment now, const Rows& rows) override;
  void on_mergers(const Engine& engine, Moment now, std::span<const Merger> mergers) override;
  bool on_look(const Sample& sample) override;
  void on_warning(const std::string& warning) override;
  void on_checkpoint(StageLoop& loop) override;
  Request on_progress(const StageReport& stage, Moment moment) override;

  /// Puts everything on the disk.
  void finish(const StageLoop& loop, bool done);
  const std::string& stop_reason() const { return stop_reason_; }

 private:
  using Clock = std::chrono::steady_clock;

  RunContext run_;
  const Engine& engine_;
  LogWriter log_;
  std::vector<LogWriter> tables_;  ///< The observables', then that of the mergers.
  std::optional<SnapshotWriter> snapshots_;
  std::vector<std::unique_ptr<Spectator>> spectators_;
  Progress progress_;
  Clock::time_point last_checkpoint_ = Clock::now();
  Clock::time_point last_progress_ = Clock::now();
  double checkpoint_seconds_;
  std::string stop_reason_;
};

}  // namespace mote
