#pragma once

#include <string>
#include <vector>

namespace mote {

constexpr size_t most_chart_lines = 20;

struct ChartLine {
  std::string name;
  std::vector<double> x, y;   ///< NaN leaves a gap.
  std::vector<double> error;  ///< Of y, or empty.
};

struct Chart {
  std::string title, x_label, y_label;
  std::vector<ChartLine> lines;
  bool logarithmic_x = false;
};

/// An <svg> element for an HTML page. The y axis is logarithmic for positive values over many decades.
std::string to_svg(const Chart& chart);

/// Text as it must be written in HTML or SVG.
std::string escaped(std::string_view text);

}  // namespace mote
