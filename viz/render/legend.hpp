#pragma once

#include "viz/render/frame_context.hpp"
#include "viz/scene/body_paths.hpp"

namespace mote {

/// Adds to ImGui's frame what is drawn over the particles: the legend, the time, a scale bar and the axes;
/// and the box, for a glow, which has no depth to hide it behind.
void add_annotations(const FrameContext& context, const BodyPaths& paths);

}  // namespace mote
