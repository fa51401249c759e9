// The deck's `view` and `output.render`, as typed values. Nothing here changes a run's physics.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "kernels/math/vec3.hpp"
#include "kernels/observe/local_structure.hpp"
#include "sim/base/named.hpp"

namespace mote {

/// sRGB, as 0xRRGGBB.
struct Color {
  uint32_t rgb = 0;

  bool operator==(const Color& other) const { return rgb == other.rgb; }
};

enum class Look { spheres, glow };
enum class ColorMap { viridis, plasma, inferno, magma, stars };
enum class Representation { spheres, sticks, ball_and_stick, ribbon, hidden };

struct TypeStyleConfig {
  std::optional<Color> color;
  std::optional<double> radius;
  double brightness = 1;
  bool visible = true;
};

struct BondStyleConfig {
  bool visible = true;
  std::optional<double> radius;
};

struct SelectionStyleConfig {
  std::string select = "all";
  std::optional<Representation> draw;
  std::optional<std::string> color;
  std::optional<double> radius;
};

struct CameraConfig {
  std::optional<Vec3d> center;
  std::optional<double> span;
  double azimuth = -60;
  double elevation = 22;
  double field_of_view = 28;
  double spin = 0;
  std::optional<bool> follow;
};

struct SliceConfig {
  Vec3d normal{1, 0, 0};
  std::optional<Vec3d> point;
  std::optional<double> thickness;
};

struct ViewConfig {
  std::optional<Look> look;
  std::optional<std::string> color;
  std::optional<ColorMap> map;
  std::optional<std::array<double, 2>> range;
  std::optional<bool> logarithmic;
  Named<TypeStyleConfig> types;
  std::vector<SelectionStyleConfig> styles;
  std::optional<bool> molecular;
  std::optional<bool> water;
  std::optional<std::string> center;
  std::vector<LocalStructure> hide_structures;
  double sphere_scale = 1;
  BondStyleConfig bonds;
  std::optional<bool> orbits;
  std::optional<int64_t> trails, paths_of;
  double exposure = 0;
  std::optional<double> smoothing;
  std::optional<Color> background;
  std::optional<bool> box;
  bool legend = true;
  std::optional<bool> antialias;
  CameraConfig camera;
  std::optional<SliceConfig> slice;
};

constexpr int64_t smallest_picture = 16;
constexpr int64_t largest_picture = 8192;

struct MovieConfig {
  std::array<int64_t, 2> size = {1920, 1080};
  double fps = 30;
};

}  // namespace mote
