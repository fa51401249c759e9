#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/math/vec3.hpp"

namespace mote {

constexpr size_t most_chart_lines = 20;

struct ChartLine {
  std::string name;
  std::vector<double> x, y;   ///< NaN leaves a gap.
  std::vector<double> error;  ///< Of y, or empty.
  bool is_scatter = false;
};

struct Chart {
  std::string title, x_label, y_label;
  std::vector<ChartLine> lines;
  bool logarithmic_x = false;
  std::optional<bool> logarithmic_y;  ///< By default it is so for positive values over many decades.
};

/// A value over a grid, in colours.
struct ColorMapChart : Chart {
  std::string value_label;
  std::vector<Vec3d> cells;  ///< Each has its x, its y and its value.
};

/// These return an <svg> element for an HTML page.
std::string to_svg(const Chart& chart);
std::string to_svg(const ColorMapChart& chart);

/// Text as it must be written in HTML or SVG.
std::string escaped(std::string_view text);

}  // namespace mote
