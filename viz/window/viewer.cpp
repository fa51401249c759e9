#include "viz/window/viewer.hpp"

#include <fmt/format.h>

#include <chrono>
#include <deque>

#include "kernels/core/errors.hpp"
#include "viz/render/painter.hpp"
#include "viz/render/renderer.hpp"
#include "viz/window/panel.hpp"

namespace mote {
namespace {

using Clock = std::chrono::steady_clock;
using Kind = InputEvent::Kind;

class Viewer {
 public:
  Viewer(Window& window, Source& source, const ViewerOptions& options)
      : window_(window),
        source_(source),
        options_(options),
        painter_(std::round(15 * window.content_scale())) {}

  void run() {
    constexpr double frame_seconds = 1.0 / 60;
    while (!window_.is_closing() && !(state_ && state_->closing) && !gave_up_ && !options_.should_close()) {
      const std::chrono::duration<double> spent = Clock::now() - frame_started_;
      const std::vector<InputEvent> events =
          window_.wait_for_events(std::max(frame_seconds - spent.count(), 1e-4));
      frame_started_ = Clock::now();
      if (const std::shared_ptr<const Opening> opening = source_.opening(); opening && opening != opening_) {
        state_.emplace(source_, *opening);
        opening_ = opening;
        loaded_.clear();
      }
      for (const InputEvent& event : events) handle(event);
      if (!events.empty() || !for_panel_.empty()) last_input_ = frame_started_;
      if (state_ && frame_started_ >= next_poll_)
        source_.poll(state_->view.color.value_or("type"), [&](const RenderInput& input) { load(input); });
      // An idle window redraws only now and then, which matters where drawing takes the run's own cores.
      using namespace std::chrono_literals;
      if ((state_ && state_->needs_drawing) || frame_started_ - last_input_ < 200ms ||
          frame_started_ - last_drawn_ > 500ms)
        draw();
    }
  }

 private:
  int panel_width() const {
    return !state_ || state_->shows_panel ? static_cast<int>(20 * painter_.text_height()) : 0;
  }

  void load(const RenderInput& input) {
    renderer_.load(input, state_->scene, state_->view);
    state_->fields = input.fields;
    state_->step = input.view_frame->step;
    state_->time = input.view_frame->time;
    state_->needs_drawing = true;
    loaded_ = input.field;
  }

  void handle(const InputEvent& event) {
    if (event.kind == Kind::key) return press(static_cast<char>(std::tolower(event.code)));
    const bool in_picture = event.x >= panel_width();
    if (state_ && event.kind == Kind::scroll && in_picture) {
      zoom(state_->view.camera, event.notches);
      state_->needs_drawing = true;
      return;
    }
    if (event.kind == Kind::move && !for_panel_.empty() && for_panel_.back().kind == Kind::move)
      for_panel_.pop_back();
    for_panel_.push_back(event);
    if (event.kind == Kind::press && in_picture) drag_ = event;
    if (event.kind == Kind::release) drag_.reset();
    if (!state_ || !drag_ || event.kind != Kind::move) return;
    const double side = std::max(picture_size_.shorter(), 1);
    const auto move = drag_->code == 0 && !drag_->shifted ? orbit : pan;
    move(state_->view.camera, (event.x - std::exchange(drag_->x, event.x)) / side,
         (event.y - std::exchange(drag_->y, event.y)) / side);
    state_->needs_drawing = true;
  }

  void press(char key) {
    if (!state_) {
      gave_up_ = key == 'q' || key == keys::escape;
      return;
    }
    for (const KeyCommand& command : key_commands()) {
      if (const size_t which = command.keys.find(key); which != std::string::npos) {
        command.act(*state_, static_cast<int>(which));
        state_->needs_drawing = true;
      }
    }
  }

  /// ImGui gets one event a frame, so that it sees a quick click however slowly frames come.
  void feed(ImGuiIO& io) {
    io.DeltaTime = std::max(std::chrono::duration<float>(frame_started_ - last_drawn_).count(), 1e-4F);
    if (for_panel_.empty()) return;
    const InputEvent event = for_panel_.front();
    for_panel_.pop_front();
    io.MousePos = {static_cast<float>(event.x), static_cast<float>(event.y)};
    io.MouseWheel = static_cast<float>(event.notches);
    if ((event.kind == Kind::press || event.kind == Kind::release) && event.code == 0)
      io.MouseDown[0] = event.kind == Kind::press;
  }

  void draw_picture(ViewerState& state, PictureSize size) {
    if (std::exchange(state.needs_drawing, false) || size != picture_size_) {
      ViewConfig view = state.view;
      view.antialias = view.antialias.value_or(!renderer_.is_software());
      const Clock::time_point started = Clock::now();
      renderer_.draw(state.scene, view, size);
      if (renderer_.came_by_interop()) {
        // A GPU either draws or computes, so new frames wait until the run has had most of it.
        constexpr int time_ratio = 10;
        gl::Finish();
        next_poll_ = started + std::min<Clock::duration>(time_ratio * (Clock::now() - started),
                                                         std::chrono::seconds(1));
      }
      picture_size_ = size;
    }
    if (state.wants_screenshot &&
        coloring_of(state.view, {&loaded_, 1}) == coloring_of(state.view, state.fields)) {
      state.wants_screenshot = false;
      take_screenshot(state);
    }
    renderer_.present(panel_width());
  }

  void take_screenshot(ViewerState& state) {
    std::filesystem::path path;
    std::error_code ignored;
    for (int number = 1; path.empty() || std::filesystem::exists(path, ignored); ++number)
      path = fmt::format("screenshot_{:04}.png", number);
    Image image;
    renderer_.read(image);
    try {
      write_png(path, image);
      state.notice = "Saved " + path.string();
      ViewConfig shown = state.view;
      shown.color = coloring_of(shown, state.fields);
      options_.on_screenshot(path, shown);
    } catch (const RunError& error) {
      state.notice = error.what();
      fmt::print(stderr, "warning: {}\n", state.notice);
    }
  }

  void draw() {
    const PictureSize size = window_.size();
    const PictureSize picture{size.width - panel_width(), size.height};
    if (picture.shorter() < smallest_picture) return;
    constexpr std::array<float, 4> black = {0, 0, 0, 1};
    gl::BindFramebuffer(GL_FRAMEBUFFER, 0);
    gl::ClearBufferfv(GL_COLOR, 0, black.data());
    if (!loaded_.empty()) draw_picture(*state_, picture);
    gl::BindFramebuffer(GL_FRAMEBUFFER, 0);
    gl::Viewport(0, 0, size.width, size.height);
    const std::string drawn_by = renderer_.describe();
    const auto build = [&] {
      if (panel_width() > 0)
        add_panel(source_, state_ ? &*state_ : nullptr, static_cast<float>(panel_width()), drawn_by);
    };
    painter_.paint(size, build, [&](ImGuiIO& io) { feed(io); });
    window_.swap();
    last_drawn_ = frame_started_;
    window_.set_title(fmt::format("mote: {}{}{}", options_.name,
                                  state_ && state_->step ? fmt::format(", step {}", *state_->step) : "",
                                  loaded_.empty()             ? ", waiting"
                                  : source_.playback().paused ? ", paused"
                                                              : ""));
  }

  Window& window_;
  Source& source_;
  const ViewerOptions& options_;
  Renderer renderer_;
  Painter painter_;
  std::shared_ptr<const Opening> opening_;
  std::optional<ViewerState> state_;
  std::string loaded_;  ///< The field of the last render input.
  PictureSize picture_size_;
  std::optional<InputEvent> drag_;
  std::deque<InputEvent> for_panel_;
  bool gave_up_ = false;
  Clock::time_point frame_started_, last_drawn_, last_input_, next_poll_;
};

}  // namespace

void run_viewer(Window& window, Source& source, const ViewerOptions& options) {
  Viewer(window, source, options).run();
}

}  // namespace mote
