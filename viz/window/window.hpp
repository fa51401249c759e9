#pragma once

#include <functional>
#include <string>
#include <vector>

#include "viz/scene/camera.hpp"

struct GLFWwindow;

namespace mote {

/// Keys that type nothing, as control characters.
namespace keys {
constexpr char left = 1, right = 2, home = 3, end = 4, escape = 27;
}

/// Places are in the framebuffer's pixels, from its top left corner.
struct InputEvent {
  enum class Kind { key, move, press, release, scroll };
  Kind kind = Kind::move;
  double x = 0, y = 0;
  int code = 0;  ///< The key, or the button: 0 left, 1 right, 2 middle.
  bool shifted = false;
  double notches = 0;
};

/// A GLFW window with an OpenGL 3.3 core context. A process has one at a time, and uses it from one thread.
class Window {
 public:
  /// Throws InputError, with `advice`, if there is no display or it cannot draw.
  /// X11 ends a process whose display goes away. Instead, `on_lost` is called and this thread then sleeps for
  /// ever.
  Window(const std::string& advice, std::function<void()> on_lost = {});
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  /// Waits at most this long for the first event.
  std::vector<InputEvent> wait_for_events(double seconds);
  bool is_closing() const;
  PictureSize size() const;
  float content_scale() const;
  void set_title(const std::string& title);
  void swap();

 private:
  void listen();
  void add(InputEvent event);

  GLFWwindow* handle_ = nullptr;
  std::vector<InputEvent> events_;
  std::string title_;
  double pointer_x_ = -1, pointer_y_ = -1;
};

}  // namespace mote
