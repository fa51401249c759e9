#include "app/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "app/messages.hpp"

namespace mote {
namespace {

size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress(std::int64_t first_step, std::int64_t total_steps, std::int64_t particles, bool quiet)
    : total_steps_(total_steps),
      particles_(particles),
      quiet_(quiet),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      interval_(on_terminal_ ? 0.2 : 2.0),
      last_step_(first_step) {}

Progress::~Progress() {
  if (has_drawn_) static_cast<void>(std::fputs("\r\033[K", stderr));
}

void Progress::update(const std::string& stage, std::int64_t step) {
  const Clock::time_point now = Clock::now();
  const std::chrono::duration<double> elapsed = now - last_shown_;
  if (quiet_ || elapsed < interval_ || step == last_step_) return;
  const double latest = static_cast<double>(step - last_step_) / elapsed.count();
  steps_per_second_ = has_drawn_ ? 0.8 * steps_per_second_ + 0.2 * latest : latest;
  last_shown_ = now;
  last_step_ = step;

  const double share = static_cast<double>(step) / static_cast<double>(total_steps_);
  const std::string figures =
      fmt::format("{:.3g} particle-steps/s, {} left", steps_per_second_ * static_cast<double>(particles_),
                  describe_duration(static_cast<double>(total_steps_ - step) / steps_per_second_));
  if (!on_terminal_) {
    fmt::print(stderr, "stage {}: step {} of {} ({:.0f}%), {}\n", stage, step, total_steps_, 100 * share,
               figures);
    interval_ = std::min<std::chrono::duration<double>>(2 * interval_, std::chrono::minutes(1));
    return;
  }
  constexpr size_t width = 20;
  std::string bar(static_cast<size_t>(share * width), '#');
  bar.resize(width, '-');
  const std::string line = fmt::format("[{}] {:3.0f}%  {}, stage {}", bar, 100 * share, figures, stage);
  fmt::print(stderr, "\r{}\033[K", line.substr(0, terminal_columns() - 1));
  has_drawn_ = true;
}

}  // namespace mote
