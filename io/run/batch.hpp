#pragma once

#include "io/run/job.hpp"

namespace mote {

struct ReplicaSlot {
  Job* job;
  int64_t copy;

  JobReplica& replica() const { return job->replicas()[copy]; }
};

/// The times of checkpoints are kept from one batch to the next.
struct CheckpointTimes {
  std::chrono::steady_clock::time_point last = std::chrono::steady_clock::now();
  double seconds = 0;  ///< How long a checkpoint takes.
};

/// Steps replicas in one engine, from a point that they have all reached, until each has finished, has
/// failed, or has been saved to go on in another batch. With `one_stage`, none goes past the present stage. A
/// checkpoint by the clock or a stop is for all of `jobs`. Returns false after a stop. Errors go to the jobs.
bool run_batch(std::span<const ReplicaSlot> slots, bool one_stage, std::span<const std::unique_ptr<Job>> jobs,
               const ChosenDevice& chosen, const RunSetting& setting, CheckpointTimes& times);

}  // namespace mote
