#pragma once

#include "viz/window/commands.hpp"

namespace mote {

/// Adds the panel to ImGui's frame, down the window's left side. With no state yet, it shows only the status.
void add_panel(Source& source, ViewerState* state, float width, const std::string& drawn_by);

}  // namespace mote
