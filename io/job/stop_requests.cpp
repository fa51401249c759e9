#include "io/job/stop_requests.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>

namespace mote {
namespace {

std::atomic<int> received = 0;

void handle(int number, int flags) {
  struct sigaction action {};
  action.sa_handler = [](int signal) { received = signal; };
  action.sa_flags = SA_RESTART | flags;
  sigaction(number, &action, nullptr);
}

}  // namespace

StopRequests::StopRequests(double walltime) : walltime_(walltime) {
  handle(SIGTERM, 0);
  handle(SIGUSR1, 0);
  // A second Ctrl-C ends the process at once, which loses no more than any other kill.
  handle(SIGINT, static_cast<int>(SA_RESETHAND));
}

std::string StopRequests::reason(double reserve) const {
  if (const int signal = received; signal != 0) {
    return signal == SIGTERM ? "SIGTERM" : signal == SIGINT ? "SIGINT" : "SIGUSR1";
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started_;
  return elapsed.count() >= walltime_ - std::min(reserve, walltime_ / 2) ? "--walltime" : "";
}

}  // namespace mote
