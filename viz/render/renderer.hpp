// The one renderer, for the window and for files. It needs a current OpenGL context.
#pragma once

#include "viz/render/image.hpp"
#include "viz/scene/colors.hpp"
#include "viz/scene/render_input.hpp"
#include "viz/scene/scene_info.hpp"

namespace mote {

class Renderer {
 public:
  Renderer();
  ~Renderer();

  /// Copies the render input, whose memory is free again afterwards. `view` says how to find its range of
  /// values.
  void load(const RenderInput& input, const SceneInfo& scene, const ViewConfig& view);
  /// Draws the loaded render input. The view must be completed.
  void draw(const SceneInfo& scene, const ViewConfig& view, PictureSize size);
  void read(Image& image) const;
  /// Copies the picture into the window, this far from its left edge.
  void present(int left) const;

  /// This range follows the loaded field. A range in the view takes its place.
  ColorRange& range();
  bool came_by_interop() const;
  /// Names the driver, and how the last render input reached it.
  std::string describe() const;
  bool is_software() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mote
