#pragma once

#include <imgui.h>

#include "viz/gl/program.hpp"

namespace mote {

/// A Dear ImGui context that draws through Mote's own OpenGL functions. The library's back ends link to
/// GLFW and libGL, which a compute node may lack.
class Painter {
 public:
  explicit Painter(float text_height);
  Painter(const Painter&) = delete;
  Painter& operator=(const Painter&) = delete;
  ~Painter();

  float text_height() const { return text_height_; }

  /// Draws what `build` makes with ImGui over the bound target. `feed` may first give ImGui its input.
  void paint(PictureSize size, const std::function<void()>& build,
             const std::function<void(ImGuiIO&)>& feed = {});

 private:
  void draw(const ImDrawData& lists, PictureSize size);

  float text_height_;
  ImGuiContext* context_;
  gl::Program program_{"interface.glsl"};
  gl::Texture font_{gl::Format::color};
  gl::Vertices vertices_;
  gl::Name indices_{gl::GenBuffers, gl::DeleteBuffers};
};

/// Spells out the Greek letters of units if the font has none.
std::string legible(std::string words);

inline ImU32 paint_of(Color color, uint32_t opacity = 255) {
  return opacity << 24 | (color.rgb & 0xff) << 16 | (color.rgb & 0xff00) | color.rgb >> 16;
}

}  // namespace mote
