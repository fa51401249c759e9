#pragma once

#include <chrono>

#include "sim/run/replica_progress.hpp"

namespace mote {

/// On stderr: a bar on a terminal, and plain lines at lengthening intervals in a job's log.
class Progress {
 public:
  Progress(TimePoint first, const Config& config, std::int64_t particles, bool quiet);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void clear();
  void update(const ReplicaProgress& progress, TimePoint time_point);

 private:
  using Clock = std::chrono::steady_clock;

  std::vector<StageClock> clocks_;
  std::int64_t particles_;
  bool quiet_;
  bool on_terminal_;
  bool has_drawn_ = false;
  std::chrono::duration<double> interval_;
  Clock::time_point last_shown_ = Clock::now();
  TimePoint last_;
  double done_per_second_ = 0;  ///< As a fraction of the run.
  double steps_per_second_ = 0;
};

}  // namespace mote
