// `mote view` and `mote run --view`.
#include <fmt/format.h>

#include "app/viewing/opening.hpp"
#include "app/viewing/stored_frames.hpp"
#include "app/viewing/viewing.hpp"
#include "io/deck/sections/declarations.hpp"
#include "io/output/live_channel.hpp"
#include "io/output/run_folder.hpp"
#include "io/support/time_series.hpp"
#include "io/support/yaml.hpp"
#include "viz/window/live_view.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Follows the job in a folder while it answers, and otherwise replays the stored frames.
class PathSource final : public Source {
 public:
  /// Throws InputError, unless a job may yet give something to show.
  explicit PathSource(ViewOptions options);

  std::shared_ptr<const Opening> opening() override;
  void poll(const std::string& field, const std::function<void(const RenderInput&)>& show) override;
  Playback playback() override;
  const TimeSeries& curves() override;
  void set_paused(bool paused) override { paused_ = paused; }
  void step(int direction) override;
  void seek(int64_t frame) override;

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<Config> notice_new_deck();
  void follow_job();
  void open_stored(bool at_end);
  void play();
  void accept(ViewFrame view_frame, const Config* config);

  ViewOptions options_;
  std::optional<LiveSubscriber> job_;
  std::optional<StoredFrames> stored_;  ///< Set while the job does not answer.
  std::shared_ptr<const Opening> opening_;
  std::string deck_;  ///< The folder's deck when `opening_` was made.
  ViewFrame view_frame_;
  std::optional<std::string> shown_field_;
  std::filesystem::path log_;
  TimeSeries curves_;
  std::uintmax_t log_bytes_ = 0;
  int64_t frame_ = 0, wanted_frame_ = 0;
  bool paused_ = false, owes_frame_ = false, can_request_ = true;
  double steps_per_second_ = 0;
  std::string error_;
  Clock::time_point next_request_, next_frame_, next_log_, last_answer_ = Clock::now();
};

PathSource::PathSource(ViewOptions options) : options_(std::move(options)) {
  const fs::path path = options_.path;
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    job_.emplace(path);
    log_ = path / RunFolder::log;
  } else if (path.stem() == fs::path(RunFolder::trajectory).stem()) {
    log_ = path.parent_path() / RunFolder::log;
  }
  if (!job_ || !job_->may_be_running()) open_stored(false);
}

void PathSource::accept(ViewFrame view_frame, const Config* config) {
  if (!opening_) opening_ = std::make_shared<Opening>(opening_for(view_frame, config, options_));
  view_frame_ = std::move(view_frame);
  shown_field_.reset();
  error_.clear();
}

/// Another run may have taken the folder over, with other units and another system.
std::optional<Config> PathSource::notice_new_deck() {
  std::ifstream file = open_input(fs::path(options_.path) / RunFolder::resolved_deck);
  const std::string text = read_rest(file);
  const std::string physics = text.substr(0, text.find("\nrun:"));
  if (std::exchange(deck_, physics) == physics && opening_) return std::nullopt;
  opening_.reset();
  return read_resolved_deck(options_.path).config();
}

void PathSource::open_stored(bool at_end) {
  StoredFrames frames(options_.path);
  if (job_) notice_new_deck();
  frame_ = wanted_frame_ = at_end ? frames.size() - 1 : 0;
  ViewFrame view_frame = frames.read(frame_);
  accept(std::move(view_frame), frames.config());
  stored_ = std::move(frames);
  paused_ = true;
  steps_per_second_ = 0;
}

void PathSource::follow_job() {
  constexpr auto patience = 6s;
  const Clock::time_point now = Clock::now();
  if (!job_ || now < next_request_) return;
  next_request_ = now + (stored_ ? 1000ms : 100ms);
  if (!stored_ && paused_ && !owes_frame_) {
    last_answer_ = now;
    return;
  }
  can_request_ = job_->request_frame();
  if (std::optional<LiveFrame> frame = job_->receive()) {
    const std::optional<Config> config = notice_new_deck();
    accept(std::move(frame->view_frame), config ? &*config : nullptr);
    steps_per_second_ = frame->steps_per_second;
    if (stored_) paused_ = false;
    stored_.reset();
    owes_frame_ = false;
    last_answer_ = now;
  } else if (!stored_ && (!job_->may_be_running() || now - last_answer_ > (opening_ ? 3 : 1) * patience)) {
    last_answer_ = now;
    try {
      open_stored(true);
    } catch (const InputError& error) {
      error_ = error.what();
      if (!opening_ && !job_->may_be_running()) throw;
      next_request_ = now + 1s;
    }
  }
}

void PathSource::play() {
  if (!paused_ && Clock::now() >= next_frame_) {
    wanted_frame_ = (frame_ + 1) % stored_->size();
    // A short trajectory lasts a few seconds, and a long one runs at the rate of a movie.
    next_frame_ =
        Clock::now() + std::clamp<Clock::duration>(Clock::duration(4s) / stored_->size(), 33ms, 400ms);
  }
  if (wanted_frame_ == frame_) return;
  try {
    accept(stored_->read(wanted_frame_), nullptr);
    frame_ = wanted_frame_;
  } catch (const InputError& error) {
    error_ = error.what();
    wanted_frame_ = frame_;
    paused_ = true;
  }
}

std::shared_ptr<const Opening> PathSource::opening() {
  if (!opening_) follow_job();
  return opening_;
}

void PathSource::poll(const std::string& field, const std::function<void(const RenderInput&)>& show) {
  try {
    const std::shared_ptr<const Opening> before = opening_;
    follow_job();
    if (opening_ != before) return;
  } catch (const InputError& error) {
    // On a network file system, a frame can be replaced while it is being read.
    error_ = error.what();
  }
  if (stored_) play();
  if (opening_ && std::exchange(shown_field_, field) != field) show(render_input_of(view_frame_, field));
}

Playback PathSource::playback() {
  Playback playback{.can_pause = !stored_ || stored_->size() > 1,
                    .steps_per_second = paused_ ? 0 : steps_per_second_};
  playback.paused = paused_ && playback.can_pause;
  const bool has_job = job_ && can_request_;
  if (stored_) {
    playback.frames = stored_->size();
    playback.frame = wanted_frame_;
    playback.status =
        fmt::format("{} particles from {}.{}", view_frame_.size(), stored_->file().filename().string(),
                    has_job ? " The job does not answer." : "");
  } else if (!opening_ || Clock::now() - last_answer_ > 3s) {
    playback.status = "Waiting for the job to answer.";
  } else {
    playback.status = paused_ ? "Holding this frame; the job goes on." : "Following the job.";
    if (view_frame_.stride > 1)
      playback.status += fmt::format(" One particle in {} is shown.", view_frame_.stride);
  }
  if (job_ && !can_request_ && job_->may_be_running())
    playback.status += " To follow it, you must be allowed to write its .watch file.";
  if (!error_.empty()) playback.status += " " + error_;
  return playback;
}

const TimeSeries& PathSource::curves() {
  const Clock::time_point started = Clock::now();
  if (log_.empty() || started < next_log_) return curves_;
  try {
    const auto bytes = static_cast<std::uintmax_t>(open_input(log_).seekg(0, std::ios::end).tellg());
    if (std::exchange(log_bytes_, bytes) != bytes) curves_ = read_time_series(log_).value_or(TimeSeries{});
  } catch (const InputError&) {
    // The particles can be shown without their log.
    curves_.clear();
  }
  next_log_ = started + std::max<Clock::duration>(500ms, 20 * (Clock::now() - started));
  return curves_;
}

void PathSource::step(int direction) {
  paused_ = true;
  owes_frame_ = !stored_ && direction > 0;
  seek(wanted_frame_ + direction);
}

void PathSource::seek(int64_t frame) {
  if (!stored_) return;
  wanted_frame_ = std::clamp<int64_t>(frame, 0, stored_->size() - 1);
  paused_ = true;
}

void print_settings(const std::filesystem::path& picture, const ViewConfig& view) {
  fmt::print("# {}\n{}", picture.string(), to_yaml(Document::map().add("view", write_view(view))));
  static_cast<void>(std::fflush(stdout));
}

class LiveWindow final : public RunWindow {
 public:
  explicit LiveWindow(const std::string& name)
      : view_({name, {}, print_settings},
              "Leave out --view, and draw pictures with output.render or afterwards with 'mote render'; or "
              "follow the run from a machine with a display, with 'mote view DIR'") {}

  std::unique_ptr<LiveViewer> attach(Replica replica, const Config& config) override {
    return view_.attach(replica, config);
  }

  void linger(const StopRequests& stop, bool quiet) override {
    if (view_.is_showing() && !quiet) fmt::print(stderr, "close the window to exit\n");
    while (view_.is_showing() && stop.reason().empty()) std::this_thread::sleep_for(20ms);
  }

 private:
  LiveView view_;
};

}  // namespace

const char* viewer_support() { return "OpenGL 3.3, through GLFW or EGL"; }

std::unique_ptr<RunWindow> open_run_window(const std::string& name) {
  return std::make_unique<LiveWindow>(name);
}

void view_command(const ViewOptions& options) {
  PathSource source(options);
  Window window("'mote render PATH --out DIR' draws pictures with no display");
  run_viewer(window, source, {options.path, [] { return false; }, print_settings});
}

}  // namespace mote
