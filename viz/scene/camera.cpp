#include "viz/scene/camera.hpp"

#include <algorithm>
#include <numbers>

namespace mote {

Camera::Camera(const CameraConfig& settings)
    : center(settings.center.value()), scale(2 / settings.span.value()) {
  constexpr double degree = std::numbers::pi / 180;
  const double azimuth = settings.azimuth * degree;
  const double elevation = settings.elevation * degree;
  toward_eye = {std::cos(elevation) * std::cos(azimuth), std::cos(elevation) * std::sin(azimuth),
                std::sin(elevation)};
  right = {-std::sin(azimuth), std::cos(azimuth), 0};
  up = cross(toward_eye, right);
  convergence = std::tan(settings.field_of_view * degree / 2);
}

Vec3d Camera::to_view(Vec3d point) const {
  return Vec3d{dot(right, point - center), dot(up, point - center), dot(toward_eye, point - center)} * scale;
}

std::vector<std::array<Vec3d, 2>> Camera::visible_edges(const Box& box) const {
  constexpr double nearest_divisor = 0.02;
  std::vector<std::array<Vec3d, 2>> edges;
  for (int edge = 0; edge < 12; ++edge) {
    const int axis = edge / 4;
    const Vec3d start =
        box.origin + box.edge((axis + 1) % 3) * (edge & 1) + box.edge((axis + 2) % 3) * (edge >> 1 & 1);
    std::array ends = {to_view(start), to_view(start + box.edge(axis))};
    if (ends[0].z > ends[1].z) std::swap(ends[0], ends[1]);
    const double farther = divisor_at(ends[0].z);
    const double nearer = divisor_at(ends[1].z);
    if (farther <= nearest_divisor) continue;
    if (nearer < nearest_divisor)
      ends[1] = ends[0] + (ends[1] - ends[0]) * ((farther - nearest_divisor) / (farther - nearer));
    for (Vec3d& end : ends) end = {end.x / divisor_at(end.z), end.y / divisor_at(end.z), end.z};
    edges.push_back(ends);
  }
  return edges;
}

void orbit(CameraConfig& camera, double right, double down) {
  camera.azimuth = std::remainder(camera.azimuth - 180 * right, 360);
  camera.elevation = std::clamp(camera.elevation + 180 * down, -90.0, 90.0);
}

void pan(CameraConfig& camera, double right, double down) {
  const Camera axes(camera);
  camera.center = axes.center + (axes.up * down - axes.right * right) * camera.span.value();
}

void zoom(CameraConfig& camera, double notches) {
  camera.span = std::clamp(camera.span.value() * std::pow(2, -notches / 4), 1e-30, 1e30);
}

}  // namespace mote
