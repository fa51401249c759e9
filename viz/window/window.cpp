#include "viz/window/window.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <map>

#include "kernels/core/errors.hpp"
#include "kernels/core/shared_library.hpp"
#include "viz/gl/functions.hpp"

namespace mote {
namespace {

struct Glfw {
  SharedLibrary library{"libglfw.so.3", "libglfw3"};
  MOTE_IMPORT(glfwCreateWindow);
  MOTE_IMPORT(glfwDestroyWindow);
  MOTE_IMPORT(glfwGetError);
  MOTE_IMPORT(glfwGetFramebufferSize);
  MOTE_IMPORT(glfwGetProcAddress);
  MOTE_IMPORT(glfwGetWindowContentScale);
  MOTE_IMPORT(glfwGetWindowSize);
  MOTE_IMPORT(glfwGetWindowUserPointer);
  MOTE_IMPORT(glfwInit);
  MOTE_IMPORT(glfwMakeContextCurrent);
  MOTE_IMPORT(glfwSetCharCallback);
  MOTE_IMPORT(glfwSetCursorPosCallback);
  MOTE_IMPORT(glfwSetKeyCallback);
  MOTE_IMPORT(glfwSetMouseButtonCallback);
  MOTE_IMPORT(glfwSetScrollCallback);
  MOTE_IMPORT(glfwSetWindowSizeLimits);
  MOTE_IMPORT(glfwSetWindowTitle);
  MOTE_IMPORT(glfwSetWindowUserPointer);
  MOTE_IMPORT(glfwSwapBuffers);
  MOTE_IMPORT(glfwSwapInterval);
  MOTE_IMPORT(glfwTerminate);
  MOTE_IMPORT(glfwWaitEventsTimeout);
  MOTE_IMPORT(glfwWindowHint);
  MOTE_IMPORT(glfwWindowShouldClose);
};

const Glfw& glfw() {
  static const Glfw functions;
  return functions;
}

[[noreturn]] void fail_to_open() {
  const char* text = nullptr;
  glfw().glfwGetError(&text);
  const std::string reason = text != nullptr ? text : "GLFW gave no reason";
  glfw().glfwTerminate();
  throw RunError(reason);
}

GLFWwindow* open_window() {
  const auto is_set = [](const char* name) {
    return std::getenv(name) != nullptr && *std::getenv(name) != '\0';
  };
  if (!is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY")) throw RunError("there is no display");
  if (glfw().glfwInit() == GLFW_FALSE) fail_to_open();
  glfw().glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfw().glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfw().glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfw().glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
  GLFWwindow* handle = glfw().glfwCreateWindow(1280, 800, "mote", nullptr, nullptr);
  if (handle == nullptr) fail_to_open();
  glfw().glfwSetWindowSizeLimits(handle, 480, 320, GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfw().glfwMakeContextCurrent(handle);
  glfw().glfwSwapInterval(1);
  gl::load_functions(glfw().glfwGetProcAddress);
  return handle;
}

void outlive_the_display(std::function<void()> on_lost) {
  static std::function<void()> notify;
  notify = std::move(on_lost);
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
  using Handler = int (*)(void*);
  void* xlib = dlopen("libX11.so.6", RTLD_NOW | RTLD_NOLOAD);
  if (xlib == nullptr) return;
  reinterpret_cast<Handler (*)(Handler)>(dlsym(xlib, "XSetIOErrorHandler"))([](void* /*display*/) -> int {
    notify();
    while (true) pause();
  });
}

Window& owner_of(GLFWwindow* handle) {
  return *static_cast<Window*>(glfw().glfwGetWindowUserPointer(handle));
}

}  // namespace

Window::Window(const std::string& advice, std::function<void()> on_lost) {
  try {
    handle_ = open_window();
  } catch (const RunError& error) {
    throw InputError(fmt::format("cannot open a window: {}. {}", error.what(), advice));
  }
  if (on_lost) outlive_the_display(std::move(on_lost));
  listen();
}

Window::~Window() {
  glfw().glfwDestroyWindow(handle_);
  glfw().glfwTerminate();
}

void Window::listen() {
  using Kind = InputEvent::Kind;
  glfw().glfwSetWindowUserPointer(handle_, this);
  glfw().glfwSetCharCallback(handle_, [](GLFWwindow* handle, unsigned letter) {
    if (letter < 128) owner_of(handle).add({.kind = Kind::key, .code = static_cast<int>(letter)});
  });
  glfw().glfwSetKeyCallback(
      handle_, [](GLFWwindow* handle, int key, int /*scan_code*/, int action, int /*modifiers*/) {
        static const std::map<int, char> known = {{GLFW_KEY_LEFT, keys::left},
                                                  {GLFW_KEY_RIGHT, keys::right},
                                                  {GLFW_KEY_HOME, keys::home},
                                                  {GLFW_KEY_END, keys::end},
                                                  {GLFW_KEY_ESCAPE, keys::escape}};
        if (action != GLFW_RELEASE && known.contains(key))
          owner_of(handle).add({.kind = Kind::key, .code = known.at(key)});
      });
  glfw().glfwSetCursorPosCallback(handle_, [](GLFWwindow* handle, double x, double y) {
    Window& window = owner_of(handle);
    PictureSize points;
    glfw().glfwGetWindowSize(handle, &points.width, &points.height);
    const double density = 1.0 * window.size().width / std::max(points.width, 1);
    window.pointer_x_ = x * density;
    window.pointer_y_ = y * density;
    window.add({Kind::move});
  });
  glfw().glfwSetMouseButtonCallback(handle_, [](GLFWwindow* handle, int button, int action, int modifiers) {
    owner_of(handle).add({.kind = action == GLFW_PRESS ? Kind::press : Kind::release,
                          .code = button,
                          .shifted = (modifiers & GLFW_MOD_SHIFT) != 0});
  });
  glfw().glfwSetScrollCallback(handle_, [](GLFWwindow* handle, double /*sideways*/, double notches) {
    owner_of(handle).add({.kind = Kind::scroll, .notches = notches});
  });
}

void Window::add(InputEvent event) {
  event.x = pointer_x_;
  event.y = pointer_y_;
  events_.push_back(event);
}

std::vector<InputEvent> Window::wait_for_events(double seconds) {
  glfw().glfwWaitEventsTimeout(seconds);
  return std::exchange(events_, {});
}

bool Window::is_closing() const { return glfw().glfwWindowShouldClose(handle_) != GLFW_FALSE; }

PictureSize Window::size() const {
  PictureSize pixels;
  glfw().glfwGetFramebufferSize(handle_, &pixels.width, &pixels.height);
  return pixels;
}

float Window::content_scale() const {
  float scale = 1;
  glfw().glfwGetWindowContentScale(handle_, &scale, nullptr);
  return scale;
}

void Window::set_title(const std::string& title) {
  if (std::exchange(title_, title) != title) glfw().glfwSetWindowTitle(handle_, title.c_str());
}

void Window::swap() { glfw().glfwSwapBuffers(handle_); }

}  // namespace mote
