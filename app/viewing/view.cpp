// `mote view` and `mote run --view`.
#include <fmt/format.h>

#include "app/viewing/path_source.hpp"
#include "app/viewing/viewing.hpp"
#include "io/deck/sections/declarations.hpp"
#include "io/support/yaml.hpp"
#include "viz/window/live_view.hpp"

namespace mote {
namespace {

void print_settings(const std::filesystem::path& picture, const ViewConfig& view) {
  fmt::print("# {}\n{}", picture.string(), to_yaml(Document::map().add("view", write_view(view))));
  static_cast<void>(std::fflush(stdout));
}

class LiveWindow final : public RunWindow {
 public:
  explicit LiveWindow(const std::string& name)
      : view_({name, {}, print_settings},
              "Leave out --view, and draw pictures with output.render or afterwards with 'mote render'; or "
              "follow "
              "the run from a machine with a display, with 'mote view DIR'") {}

  std::unique_ptr<LiveViewer> attach(Replica replica, const Config& config) override {
    return view_.attach(replica, config);
  }

  void linger(const StopRequests& stop, bool quiet) override {
    if (view_.is_showing() && !quiet) fmt::print(stderr, "close the window to exit\n");
    while (view_.is_showing() && stop.reason().empty())
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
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
