#pragma once

#include <array>
#include <span>

#include "sim/config/view_config.hpp"

namespace mote {

/// The renderer's palette has the colour map, the outline, and then a list. A pixel has 12 bits to index it.
constexpr int map_colors = 256;
constexpr int first_listed_color = map_colors + 1;
constexpr size_t most_listed_colors = 4096 - first_listed_color;

/// The colour at a place between 0 and 1. Lightness rises evenly along each map but the stars'.
Color map_color(ColorMap map, double place);
Color type_color(size_t type, Look look);
/// Continues the types' palette without repeating it.
Color distinct_color(size_t index);
/// From blue at 0 to red at 1.
Color rainbow_color(double place);
/// Black or white, whichever can be read on this background.
Color ink_on(Color background);
Vec3d linear_light(Color color);

constexpr std::array<Color, local_structure_names.size()> structure_colors = {
    {{0xdfe2e6}, {0x52c46f}, {0xe85d5a}, {0x5886f0}, {0xf2cc3c}}};

/// The values at the two ends of a colour map.
struct ColorRange {
  double low = 0, high = 0;
  bool logarithmic = false;

  /// Takes in all but the outer hundredths of the values, between round numbers. It stays as it is while it
  /// still suits them, so that a movie's legend does not flicker.
  void follow(std::span<const float> values, double offset, std::optional<bool> wanted_logarithmic);
  double place_of(double value) const;
};

}  // namespace mote
