// The spheres, sticks and ribbons of one picture of a styled system, made on the host.
#pragma once

#include "viz/molecules/ribbon.hpp"
#include "viz/scene/colors.hpp"
#include "viz/scene/scene_info.hpp"

namespace mote {

/// Positions are relative to the view frame's origin, and colours are indices into the renderer's palette.
struct Shapes {
  struct Atom {
    Vec3f position;
    float sphere_radius, stick_radius;  ///< Zero for none.
    float color;
  };

  std::vector<Atom> atoms;
  std::vector<int32_t> sticks;  ///< Two atoms for each.
  RibbonMesh ribbons;
  std::vector<Color> colors;  ///< These take the place of the types' in the palette.
  Named<Color> legend;
  std::optional<Box> box;  ///< It moves with the centred atoms.
  double typical_radius = 0;
};

/// The frame has the positions and the column that `coloring` names, unless that is a scheme. `types` is the
/// view's style for each type, with nothing filled in.
Shapes shapes_of(const SceneInfo& scene, const ViewConfig& view, std::span<const TypeStyleConfig> types,
                 const ViewFrame& frame, const std::string& coloring, ColorRange range);

}  // namespace mote
