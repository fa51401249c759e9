// What the passes and the legend are told about one picture.
#pragma once

#include "viz/gl/program.hpp"
#include "viz/render/particle_buffer.hpp"
#include "viz/render/shape_buffer.hpp"
#include "viz/scene/colors.hpp"
#include "viz/scene/scene_info.hpp"

namespace mote {

struct FrameContext {
  const SceneInfo& scene;
  const ViewConfig& view;
  const ViewFrame& view_frame;  ///< It may lack its columns.
  const ParticleBuffer& particles;
  const gl::Texture& palette;
  const gl::Texture& style_table;
  Camera camera;
  std::vector<TypeStyleConfig> styles;  ///< For each type, with its colour and radius filled in.
  std::string coloring;
  ColorMap map = ColorMap::viridis;
  ColorRange range;
  Color background;
  /// The light, in mean masses for each unit of area, that the glow takes as ordinary.
  double ordinary_light = 1;
  bool has_sticks = false;
  const ShapeBuffer* styled = nullptr;  ///< If there is one, it is drawn in place of the particles.
  bool shows_field = false;

  bool shows_structures() const { return coloring == "cna"; }
  bool shows_box() const { return view.box.value_or(true) && view_frame.box; }
  Box box() const { return (styled != nullptr ? styled->shapes().box : view_frame.box).value_or(Box{}); }
  /// Starts to use a program, with the uniforms of common.glsl for a target of this size.
  gl::Program& use(gl::Program& program, PictureSize size) const;
};

}  // namespace mote
