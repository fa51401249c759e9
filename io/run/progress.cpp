#include "io/run/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "io/job/messages.hpp"

namespace mote {
namespace {

size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress(TimePoint first, const Config& config, std::int64_t particles, bool quiet)
    : clocks_(stage_clocks(config)),
      particles_(particles),
      quiet_(quiet),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      interval_(on_terminal_ ? 0.2 : 2.0),
      last_(first) {}

void Progress::clear() {
  if (std::exchange(has_drawn_, false)) static_cast<void>(std::fputs("\r\033[K", stderr));
}

void Progress::update(const ReplicaProgress& progress, TimePoint time_point) {
  if (quiet_) return;
  const Clock::time_point now = Clock::now();
  const std::chrono::duration<double> elapsed = now - last_shown_;
  if (elapsed < interval_ || time_point.step == last_.step) return;
  begin_stage_at(clocks_, progress.stage(), {progress.clock().first_step, progress.clock().first_time});
  const std::optional<int64_t> steps = total_steps(clocks_);
  const std::string& stage = progress.reports().back().name;
  const double done = share_done(clocks_, time_point);
  const auto smooth = [&](double& rate, double change) {
    rate += (has_drawn_ ? 0.2 : 1) * (change / elapsed.count() - rate);
  };
  smooth(steps_per_second_, static_cast<double>(time_point.step - last_.step));
  smooth(done_per_second_, done - share_done(clocks_, last_));
  last_shown_ = now;
  last_ = time_point;

  const std::string left =
      done_per_second_ > 0 ? describe_duration((1 - done) / done_per_second_) : "some time";
  const std::optional<Background>& background = progress.clock().background;
  const std::string when = background
                               ? fmt::format("redshift {:.3g}, ", background->redshift_at(time_point.time))
                           : steps ? ""
                                   : fmt::format("time {:.6g}, ", time_point.time);
  const std::string rate =
      steps ? fmt::format("{:.3g} particle-steps/s", steps_per_second_ * static_cast<double>(particles_))
            : fmt::format("{:.3g} steps/s", steps_per_second_);
  const std::string figures = fmt::format("{}{}, {} left", when, rate, left);
  if (!on_terminal_) {
    fmt::print(stderr, "stage {}: step {}{} ({:.0f}%), {}\n", stage, time_point.step,
               steps ? fmt::format(" of {}", *steps) : "", 100 * done, figures);
    interval_ = std::min<std::chrono::duration<double>>(2 * interval_, std::chrono::minutes(1));
    return;
  }
  constexpr size_t width = 20;
  std::string bar(static_cast<size_t>(done * width), '#');
  bar.resize(width, '-');
  const std::string line = fmt::format("[{}] {:3.0f}%  {}, stage {}", bar, 100 * done, figures, stage);
  fmt::print(stderr, "\r{}\033[K", line.substr(0, terminal_columns() - 1));
  has_drawn_ = true;
}

}  // namespace mote
