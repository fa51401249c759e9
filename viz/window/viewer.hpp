#pragma once

#include <filesystem>

#include "viz/window/source.hpp"
#include "viz/window/window.hpp"

namespace mote {

struct ViewerOptions {
  std::string name;
  std::function<bool()> should_close;
  /// Told of each screenshot, with the settings that would draw it again.
  std::function<void(const std::filesystem::path&, const ViewConfig&)> on_screenshot;
};

/// Shows the source until the window is closed. Screenshots go to the working directory.
void run_viewer(Window& window, Source& source, const ViewerOptions& options);

}  // namespace mote
