#include "viz/render/frame_context.hpp"

#include <limits>

namespace mote {

gl::Program& FrameContext::use(gl::Program& program, PictureSize size) const {
  program.use().set("half_size", size.width / 2.0, size.height / 2.0).set("convergence", camera.convergence);
  program.set("view_x", camera.right * camera.scale).set("view_y", camera.up * camera.scale);
  program.set("view_z", camera.toward_eye * camera.scale)
      .set("view_center", camera.center - view_frame.origin);
  program.set("palette", palette).set("styles", style_table).set("per_mean_mass", 1 / scene.mean_mass);
  program.set("by_type", shows_field ? 0 : 1).set("map_is_logarithmic", range.logarithmic ? 1 : 0);
  const double offset = view_frame.offset_of(coloring);
  program.set("map_offset", range.logarithmic ? offset : 0);
  if (range.logarithmic) {
    program.set("map_range", std::log(range.low), std::log(range.high));
  } else {
    program.set("map_range", range.low - offset, range.high - offset);
  }
  int hidden = 0;
  for (const LocalStructure structure : view.hide_structures) hidden |= 1 << static_cast<int>(structure);
  program.set("hidden_values", shows_structures() ? hidden : 0);
  if (!view.slice) return program.set("slice_normal", Vec3d{}).set("slice_bounds", -1, 1);
  const Vec3d normal = view.slice->normal * (1 / norm(view.slice->normal));
  const double plane = dot(normal, view.slice->point.value_or(scene.center) - view_frame.origin);
  const double half = view.slice->thickness.value_or(0) / 2;
  return program.set("slice_normal", normal)
      .set("slice_bounds", half > 0 ? plane - half : -std::numeric_limits<float>::max(), plane + half);
}

}  // namespace mote
