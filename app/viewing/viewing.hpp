// All that the rest of the program knows of viz/. In a build without it, unavailable.cpp stands in.
#pragma once

#include "app/options/commands.hpp"
#include "io/run/viewers.hpp"

namespace mote {

/// Names the graphics interfaces, for `mote info`.
const char* viewer_support();

/// Throws InputError if there is no display.
std::unique_ptr<RunWindow> open_run_window(const std::string& name);

/// Returns null if the deck renders nothing. Throws if this machine cannot draw, and changes no file.
std::unique_ptr<RunPictures> make_run_pictures(Replica replica, const Config& config,
                                               const std::filesystem::path& folder, bool quiet);

struct DrawingRate {
  double frames_per_second = 0;
  std::string driver;
  bool used_interop = false;
};

/// Times what `output.render` does for each frame, short of compressing it. `advance` comes between frames.
DrawingRate time_drawing(Replica replica, const Config& config, int frames,
                         const std::function<void()>& advance);

}  // namespace mote
