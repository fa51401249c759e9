#include "viz/window/live_view.hpp"

#include <fmt/format.h>

#include <atomic>
#include <future>

namespace mote {

/// What the two threads share. As a Source, it is the window's end.
class LiveView::Channel final : public Source {
 public:
  std::shared_ptr<const Opening> opening() override { return has_opening ? first : nullptr; }

  void poll(const std::string& field, const std::function<void(const RenderInput&)>& show) override {
    const std::lock_guard copying(render_input_memory);
    if (ended) {
      if (std::exchange(last_field_, field) != field) show(render_input_of(last, field));
      return;
    }
    std::unique_lock lock(mutex);
    const std::optional<RenderInput> taken = std::exchange(input, std::nullopt);
    lock.unlock();
    if (taken) show(*taken);
    lock.lock();
    wanted_field = field;
    if (taken) wants_render_input = true;
  }

  Playback playback() override {
    if (ended) return {"The run is done."};
    const char* status = !has_opening ? "Starting." : paused ? "Paused." : "Running.";
    return {status, true, paused, 0, 0, paused ? 0 : steps_per_second.load()};
  }

  const Named<std::vector<double>>& curves() override {
    constexpr size_t most_points = 4096;
    const std::lock_guard lock(mutex);
    for (Sample& sample : std::exchange(samples, {})) {
      sample.columns.emplace_back("time", sample.time);
      curves_.resize(sample.columns.size());
      for (size_t index = 0; index < curves_.size(); ++index) {
        auto& [name, values] = curves_[index];
        name = sample.columns[index].first;
        if (values.size() == most_points) {
          for (size_t i = 0; i < most_points / 2; ++i) values[i] = values[2 * i];
          values.resize(most_points / 2);
        }
        values.push_back(sample.columns[index].second);
      }
    }
    return curves_;
  }

  void set_paused(bool wanted) override {
    paused = wanted;
    steps_owed = 0;
  }
  void step(int direction) override {
    if (paused.exchange(true) && direction > 0) ++steps_owed;
  }

  std::atomic<bool> open = true, closing = false, finished = false, lost = false, ended = false,
                    paused = false;
  std::atomic<bool> has_opening = false, wants_render_input = true;
  std::atomic<int> steps_owed = 0;
  std::atomic<double> steps_per_second = 0;
  std::shared_ptr<const Opening> first;  ///< Written before has_opening.
  ViewFrame last;                        ///< Written before ended.
  std::mutex render_input_memory;        ///< Held while the window copies a render input.
  std::mutex mutex;                      ///< Guards the three members below.
  std::optional<RenderInput> input;
  std::string wanted_field;
  std::vector<Sample> samples;

 private:
  Named<std::vector<double>> curves_;
  std::optional<std::string> last_field_;
};

class LiveView::EngineEnd final : public LiveViewer {
 public:
  EngineEnd(Channel& channel, Replica replica, const Config& config)
      : channel_(channel), replica_(replica), config_(config), render_inputs_(replica) {
    const std::lock_guard lock(channel_.mutex);
    channel_.wanted_field = config.view.value_or(ViewConfig{}).color.value_or("type");
  }
  EngineEnd(const EngineEnd&) = delete;
  EngineEnd& operator=(const EngineEnd&) = delete;
  ~EngineEnd() override {
    // A thread that has lost its display never lets go.
    while (!channel_.lost && !channel_.render_input_memory.try_lock()) std::this_thread::yield();
    if (channel_.lost) return;
    const std::lock_guard copying(channel_.render_input_memory, std::adopt_lock);
    channel_.input.reset();
  }

  bool wants_look() override {
    return channel_.open && (channel_.paused || (channel_.wants_render_input && Clock::now() >= next_look_));
  }

  void look(const Sample& sample) override {
    guarded([&] { answer(sample); });
  }

  void on_log_row(const Sample& sample) override {
    constexpr size_t most_waiting = 256;
    if (!channel_.open || std::exchange(last_point_, sample.step) == sample.step) return;
    const std::lock_guard lock(channel_.mutex);
    if (channel_.samples.size() < most_waiting) channel_.samples.push_back(sample);
  }

  void on_end(int64_t step, double time) override {
    if (!channel_.open) return;
    guarded([&] {
      ColumnReader reader(replica_);
      channel_.last = reader.view_frame(step, time, reader.useful_names(), most_copied);
      channel_.ended = true;
    });
  }

  Pace pace() override {
    if (!channel_.open || !channel_.paused) return Pace::run;
    rate_mark_.reset();
    // Each single step is shown before the next is taken.
    if (channel_.steps_owed <= 0 || !is_shown_) return Pace::hold;
    --channel_.steps_owed;
    return Pace::one_step;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr int32_t most_copied = 1 << 24;

  /// The run matters more than the window, so a lack of memory closes only that.
  template <class Work>
  void guarded(const Work& work) {
    try {
      work();
    } catch (const std::exception& error) {
      fmt::print(stderr, "warning: the window must close: {}\n", error.what());
      channel_.open = false;
      channel_.closing = true;
    }
  }

  void answer(const Sample& sample) {
    constexpr int time_ratio = 10;  // The window gets at most one part in this many of the run's time.
    if (!channel_.has_opening) {
      const std::vector<std::string> columns(basic_columns.begin(), basic_columns.end());
      ViewFrame whole = ColumnReader(replica_).view_frame(sample.step, sample.time, columns, most_copied);
      if (whole.stride == 1) label_rows(whole, replica_.system());
      const ViewConfig view = config_.view.value_or(ViewConfig{});
      channel_.first = std::make_shared<Opening>(Opening{SceneInfo(whole, &config_, view), view});
      if (const SceneInfo& scene = channel_.first->scene; scene.styled || scene.has_paths)
        render_inputs_.keep_on_host(scene.has_paths);
      channel_.has_opening = true;
    }
    on_log_row(sample);
    const Clock::time_point started = Clock::now();
    note_rate(sample.step, started);
    std::unique_lock lock(channel_.mutex);
    const std::pair wanted(sample.step, channel_.wanted_field);
    lock.unlock();
    is_shown_ = wanted == shown_;
    if (is_shown_ || !channel_.wants_render_input.exchange(false)) return;
    RenderInput input = render_inputs_.take(sample.step, sample.time, wanted.second);
    shown_ = wanted;
    next_look_ = started + time_ratio * (Clock::now() - started);
    lock.lock();
    channel_.input = std::move(input);
  }

  void note_rate(int64_t step, Clock::time_point now) {
    if (!rate_mark_) rate_mark_ = {step, now};
    const std::chrono::duration<double> elapsed = now - rate_mark_->second;
    if (elapsed.count() < 0.5) return;
    channel_.steps_per_second = static_cast<double>(step - rate_mark_->first) / elapsed.count();
    rate_mark_ = {step, now};
  }

  Channel& channel_;
  Replica replica_;
  const Config& config_;
  ReplicaRenderInputs render_inputs_;
  std::pair<int64_t, std::string> shown_;
  bool is_shown_ = false;
  int64_t last_point_ = -1;
  Clock::time_point next_look_;
  std::optional<std::pair<int64_t, Clock::time_point>> rate_mark_;
};

LiveView::LiveView(ViewerOptions options, const std::string& advice) : channel_(std::make_shared<Channel>()) {
  options.should_close = [channel = channel_] { return channel->closing.load(); };
  std::promise<void> opened;
  std::future<void> outcome = opened.get_future();
  thread_ = std::thread(
      [channel = channel_, options = std::move(options), advice, opened = std::move(opened)]() mutable {
        std::optional<Window> window;
        try {
          window.emplace(advice, [channel] {
            fmt::print(stderr, "warning: the display is gone; the run goes on\n");
            channel->lost = true;
            channel->open = false;
          });
          opened.set_value();
          run_viewer(*window, *channel, options);
        } catch (const std::exception& error) {
          if (!window) return opened.set_exception(std::current_exception());
          fmt::print(stderr, "warning: the window must close: {}\n", error.what());
        }
        window.reset();
        channel->open = false;
        channel->finished = true;
      });
  try {
    outcome.get();
  } catch (...) {
    thread_.join();
    throw;
  }
}

LiveView::~LiveView() {
  using namespace std::chrono_literals;
  channel_->closing = true;
  // A display that hangs must not keep a finished job from ending.
  for (int tries = 0; tries < 1000 && !channel_->finished && !channel_->lost; ++tries)
    std::this_thread::sleep_for(10ms);
  if (channel_->finished) {
    thread_.join();
  } else {
    thread_.detach();
    // The graphics libraries' exit handlers would wait for locks that the thread still holds.
    on_exit(
        [](int status, void* /*argument*/) {
          static_cast<void>(std::fflush(nullptr));
          std::_Exit(status);
        },
        nullptr);
  }
}

std::unique_ptr<LiveViewer> LiveView::attach(Replica replica, const Config& config) {
  return std::make_unique<EngineEnd>(*channel_, replica, config);
}

bool LiveView::is_showing() const { return channel_->open && channel_->ended; }

}  // namespace mote
