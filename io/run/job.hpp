#pragma once

#include "io/job/messages.hpp"
#include "io/job/starting_point.hpp"
#include "io/output/summary.hpp"
#include "io/run/job_plan.hpp"
#include "io/run/run_outputs.hpp"
#include "io/run/viewers.hpp"
#include "sim/run/replica_progress.hpp"

namespace mote {

/// What the jobs that run together have in common.
struct RunSetting {
  const RunOptions& options;
  const StopRequests& stop;
  const Viewers& viewers;
  RunWindow* window;  ///< It may be null.
};

/// One deck in one folder, from claiming the folder to writing the summary. Batches step its replicas.
class Job {
 public:
  /// Changes no file. `is_alone` says that its one replica is all that the process has under way.
  /// Throws InputError.
  Job(JobPlan plan, const ChosenDevice& chosen, const RunOptions& options, const Viewers& viewers,
      bool is_alone);

  const JobPlan& plan() const { return plan_; }
  std::span<JobReplica> replicas() { return plan_.replicas; }
  const RunFolder& folder() const { return folder_; }
  /// The status is set once the job has ended, in whatever way.
  std::optional<ExitStatus> status() const { return status_; }
  /// How many replicas have yet to end.
  int64_t pending() const { return pending_; }
  bool is_open() const { return tables_ && !status_; }

  /// Prints a warning that is new, and keeps it for the summary and the checkpoints.
  void warn(std::string warning);
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Opens a replica's files. Its forces must have been evaluated, so that nothing can still refuse the run.
  void attach_replica(int64_t copy, Replica replica);
  RunTables& tables() { return tables_.value(); }
  ParticleFiles& files(int64_t copy) { return *files_[copy]; }
  RunPictures* pictures() const { return pictures_.get(); }

  /// Every replica that is in an engine must just have been saved.
  void checkpoint();
  /// These two each end a replica, and the job closes with its last.
  void finish(int64_t copy, const ReplicaProgress& progress, std::optional<ForceError> force_error);
  void lose(int64_t copy, const BlowUp& error);
  /// These close the job early. stop() follows a checkpoint, and prints any reason. fail() reports the error,
  /// and abandon() leaves that to its caller.
  void stop(const std::string& reason, std::optional<ForceError> force_error);
  void fail(const std::exception& error) noexcept;
  void abandon(const std::exception& error) noexcept;

 private:
  void take_checkpoint(Archive checkpoint);
  void open();
  std::filesystem::path folder_of(int64_t copy) const;
  void end_replica();
  /// Puts everything on the disk, and returns the summary.
  Document close(RunStatus status);
  Document write_summary(RunStatus status, const std::string& error);

  JobPlan plan_;
  const ChosenDevice& chosen_;
  const Viewers& viewers_;
  bool quiet_, prints_warnings_, is_alone_;
  RunIdentity identity_;
  RunFolder folder_;
  CheckpointStore checkpoints_{folder_};
  std::vector<std::string> warnings_;
  std::optional<StartingPoint> start_;
  std::optional<RunTables> tables_;
  std::vector<std::unique_ptr<ParticleFiles>> files_;
  std::unique_ptr<RunPictures> pictures_;
  int64_t pending_;
  std::optional<ForceError> force_error_;
  std::optional<ExitStatus> status_;
};

}  // namespace mote
