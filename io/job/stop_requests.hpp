#pragma once

#include <chrono>
#include <string>

namespace mote {

/// Why a run should stop early: a signal, or the end of its wall time. There is one for the process.
class StopRequests {
 public:
  /// Takes over SIGTERM, SIGINT and SIGUSR1, and starts the clock. `walltime` is in seconds.
  explicit StopRequests(double walltime);

  /// The reason is empty while the run may go on. It leaves `reserve` seconds for a checkpoint.
  std::string reason(double reserve = 0) const;

 private:
  double walltime_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace mote
