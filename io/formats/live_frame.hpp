// The frame that a job publishes for an attached viewer. docs/files.md describes the layout.
#pragma once

#include <filesystem>

#include "sim/view/view_frame.hpp"

namespace mote {

struct LiveFrame {
  ViewFrame view_frame;
  double steps_per_second = 0;
};

/// Replaces the file in one move. Throws RunError.
void write_live_frame(const std::filesystem::path& path, const LiveFrame& frame);
/// Throws InputError.
LiveFrame read_live_frame(const std::filesystem::path& path);

}  // namespace mote
