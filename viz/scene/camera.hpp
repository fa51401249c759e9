// Where a point of the system appears. viz/shaders/common.glsl describes view space, and does the same.
#pragma once

#include "kernels/math/box.hpp"
#include "sim/config/view_config.hpp"

namespace mote {

struct PictureSize {
  int width = 0, height = 0;

  int shorter() const { return width < height ? width : height; }
  bool operator==(const PictureSize& other) const = default;
};

struct Camera {
  /// The settings must have a centre and a span.
  explicit Camera(const CameraConfig& settings);

  Vec3d to_view(Vec3d point) const;
  double divisor_at(double z) const { return 1 - convergence * z; }
  /// The box's edges as far as they are before the eye: pairs of ends, each with the screen's x and y, and z.
  std::vector<std::array<Vec3d, 2>> visible_edges(const Box& box) const;

  Vec3d center;
  Vec3d right, up, toward_eye;
  double scale;  ///< View units in a unit of length.
  double convergence;
};

/// These take the mouse's movement, right and down, in lengths of the picture's shorter side.
void orbit(CameraConfig& camera, double right, double down);
void pan(CameraConfig& camera, double right, double down);
void zoom(CameraConfig& camera, double notches);

}  // namespace mote
