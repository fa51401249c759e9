#pragma once

#include <chrono>
#include <string>

namespace mote {

/// On stderr: a bar on a terminal, and plain lines at lengthening intervals in a job's log.
class Progress {
 public:
  Progress(std::int64_t first_step, std::int64_t total_steps, std::int64_t particles, bool quiet);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  /// Clears the bar.
  ~Progress();

  void update(const std::string& stage, std::int64_t step);

 private:
  using Clock = std::chrono::steady_clock;

  std::int64_t total_steps_;
  std::int64_t particles_;
  bool quiet_;
  bool on_terminal_;
  bool has_drawn_ = false;
  std::chrono::duration<double> interval_;
  Clock::time_point last_shown_ = Clock::now();
  std::int64_t last_step_;
  double steps_per_second_ = 0;
};

}  // namespace mote
