#include "io/report/svg_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "sim/base/ticks.hpp"

namespace mote {
namespace {

constexpr double chart_width = 620, plot_top = 14, plot_bottom = 264, plot_right = chart_width - 24;

constexpr std::array line_colors = {"#2f7ed8", "#e0702a", "#2a9d74", "#cf4a6e", "#8a63d2",
                                    "#b8930f", "#1fa3b8", "#8c6a54", "#7a8794", "#79a632"};

struct Scale {
  double low = INFINITY, high = -INFINITY;
  bool logarithmic = false;
  double start = 0, end = 1;  ///< In the picture.

  bool shows(double value) const { return std::isfinite(value) && (!logarithmic || value > 0); }

  void cover(const std::vector<double>& values) {
    for (const double value : values) {
      if (!shows(value)) continue;
      low = std::min(low, value);
      high = std::max(high, value);
    }
  }

  /// Gives room to a constant, and leaves this fraction free at each end.
  void pad(double fraction) {
    if (low > high) low = high = 1;
    if (logarithmic) {
      const double factor = high > low ? std::pow(high / low, fraction) : 2;
      low /= factor;
      high *= factor;
      return;
    }
    const double size = std::max(std::abs(low), std::abs(high));
    const double margin = high - low > 1e-14 * size ? fraction * (high - low) : size > 0 ? 0.05 * size : 1;
    low -= margin;
    high += margin;
  }

  double place(double value) const {
    const double fraction =
        logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
    return start + fraction * (end - start);
  }
};

/// Points in one half pixel are reduced to their extremes, so a long log gives a small file and loses no
/// spike.
std::string path_of(const ChartLine& line, const Scale& x, const Scale& y) {
  std::string path;
  char command = 'M';
  const auto shown = [&](size_t i) { return x.shows(line.x[i]) && y.shows(line.y[i]); };
  for (size_t first = 0, end = 1; first < line.x.size(); first = end++) {
    if (!shown(first)) {
      command = 'M';
      continue;
    }
    while (end < line.x.size() && shown(end) && std::abs(x.place(line.x[end]) - x.place(line.x[first])) < 0.5)
      ++end;
    const auto [least, most] = std::minmax_element(line.y.data() + first, line.y.data() + end);
    for (const double* value = std::min(least, most);; value = std::max(least, most)) {
      // A step of no length gives a lone point its round cap.
      path += fmt::format("{}{:.1f} {:.1f}{}", command, x.place(line.x[value - line.y.data()]),
                          y.place(*value), command == 'M' ? "h0" : "");
      command = 'L';
      if (value == std::max(least, most)) break;
    }
  }
  return path;
}

/// Points in one pixel are drawn once.
std::string dots_of(const ChartLine& line, const Scale& x, const Scale& y) {
  std::set<std::pair<int64_t, int64_t>> pixels;
  for (size_t i = 0; i < line.x.size(); ++i) {
    if (x.shows(line.x[i]) && y.shows(line.y[i]))
      pixels.emplace(std::llround(x.place(line.x[i])), std::llround(y.place(line.y[i])));
  }
  std::string path;
  for (const auto& [left, top] : pixels) path += fmt::format("M{} {}h0", left, top);
  return path;
}

/// One axis of a map. Each cell reaches halfway to the next.
struct GridAxis {
  GridAxis(std::span<const Vec3d> cells, int axis) {
    std::set<double> distinct;
    for (const Vec3d cell : cells) distinct.insert(cell[axis]);
    values.assign(distinct.begin(), distinct.end());
    const size_t last = values.size() - 1;
    scale.logarithmic =
        last > 1 && values[0] > 0 && values[last] - values[last - 1] > 5 * (values[1] - values[0]);
    const auto beyond = [&](double from, double to, double share) {
      return scale.logarithmic ? from * std::pow(to / from, share) : std::lerp(from, to, share);
    };
    edges = {last > 0 ? beyond(values[0], values[1], -0.5) : values[0] - 1};
    for (size_t k = 0; k < last; ++k) edges.push_back(beyond(values[k], values[k + 1], 0.5));
    edges.push_back(last > 0 ? beyond(values[last], values[last - 1], -0.5) : values[0] + 1);
    scale.cover(edges);
  }

  std::pair<double, double> ends_of(double value) const {
    const size_t index = std::ranges::lower_bound(values, value) - values.begin();
    return {scale.place(edges[index]), scale.place(edges[index + 1])};
  }

  std::vector<double> values, edges;
  Scale scale;
};

/// Goes from dark blue through green to yellow, ever lighter.
std::string shade_at(double share) {
  const auto channel = [&](double start, double middle, double end) {
    return std::lround(share < 0.5 ? std::lerp(start, middle, 2 * share)
                                   : std::lerp(middle, end, 2 * share - 1));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(45, 35, 250), channel(25, 145, 230),
                     channel(100, 140, 50));
}

/// Draws at most about a hundred error bars, cut off at the frame.
std::string error_bars_of(const ChartLine& line, const Scale& x, const Scale& y) {
  std::string path;
  for (size_t i = 0; i < line.error.size(); i += line.error.size() / 100 + 1) {
    if (!x.shows(line.x[i]) || !y.shows(line.y[i]) || !std::isfinite(line.error[i])) continue;
    const auto end = [&](double sign) {
      return y.place(std::clamp(line.y[i] + sign * line.error[i], y.low, y.high));
    };
    path += fmt::format("M{:.1f} {:.1f}V{:.1f}", x.place(line.x[i]), end(-1), end(1));
  }
  return path;
}

std::string text_at(double x, double y, const char* anchor, std::string_view text) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{}</text>", x, y, anchor, escaped(text));
}

std::string axes(const Chart& chart, Scale& x, const Scale& y) {
  const std::vector<Tick> y_ticks = ticks_between(y.low, y.high, 6, y.logarithmic);
  size_t longest = 0;
  for (const Tick& tick : y_ticks) longest = std::max(longest, tick.label.size());
  x.start = 36 + 7 * static_cast<double>(longest);
  std::string svg;
  for (const Tick& tick : y_ticks) {
    svg += fmt::format("<path class='grid' d='M{} {:.1f}H{}'/>", x.start, y.place(tick.value), x.end);
    svg += text_at(x.start - 6, y.place(tick.value) + 4, "end", tick.label);
  }
  for (const Tick& tick : ticks_between(x.low, x.high, 6, x.logarithmic)) {
    svg += fmt::format("<path class='grid' d='M{:.1f} {}V{}'/>", x.place(tick.value), y.start, y.end);
    svg += text_at(x.place(tick.value), y.start + 17, "middle", tick.label);
  }
  svg += fmt::format("<path class='frame' d='M{0} {1}H{2}V{3}H{0}Z'/>", x.start, y.start, x.end, y.end);
  svg += text_at((x.start + x.end) / 2, y.start + 37, "middle", chart.x_label);
  return svg + "<g transform='rotate(-90)'>" + text_at(-(y.start + y.end) / 2, 15, "middle", chart.y_label) +
         "</g>";
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const bool is_markup = std::string_view("&<>'\"").find(letter) != std::string_view::npos;
    safe += is_markup ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return safe;
}

std::string to_svg(const Chart& chart) {
  Scale x{.logarithmic = chart.logarithmic_x, .end = plot_right};
  Scale y{.logarithmic = chart.logarithmic_y.value_or(false), .start = plot_bottom, .end = plot_top};
  for (const ChartLine& line : chart.lines) {
    x.cover(line.x);
    y.cover(line.y);
  }
  y.logarithmic = chart.logarithmic_y.value_or(y.low > 0 && y.high > 50 * y.low);
  x.pad(std::ranges::any_of(chart.lines, &ChartLine::is_scatter) ? 0.03 : 0);
  y.pad(0.05);
  std::string svg = axes(chart, x, y);
  size_t longest = 0;
  for (const ChartLine& line : chart.lines) longest = std::max(longest, line.name.size());
  const size_t entry_width = 40 + 7 * longest;
  const size_t legend_columns = std::max<size_t>(1, 585 / entry_width);
  double height = plot_bottom + 46;
  for (size_t index = 0; index < chart.lines.size(); ++index) {
    const ChartLine& line = chart.lines[index];
    const std::string stroke =
        fmt::format("stroke='{}'{}", line_colors.at(index % line_colors.size()),
                    index / line_colors.size() % 2 == 1 ? " stroke-dasharray='5 4'" : "");
    svg += fmt::format("\n<path class='line' {} stroke-width='{}' d='{}'><title>{}</title></path>", stroke,
                       line.x.size() == 1 || (line.is_scatter && line.x.size() < 100) ? 6
                       : line.is_scatter                                              ? 2.2
                                                                                      : 1.6,
                       (line.is_scatter ? dots_of : path_of)(line, x, y), escaped(line.name));
    if (!line.error.empty())
      svg += fmt::format("<path class='error' {} d='{}'/>", stroke, error_bars_of(line, x, y));
    if (chart.lines.size() == 1) break;
    if (index % legend_columns == 0) height += 17;
    const double left = 30 + static_cast<double>(index % legend_columns * entry_width);
    svg += fmt::format("<path {} stroke-width='3' d='M{} {}h18'/>", stroke, left, height - 10);
    svg += text_at(left + 24, height - 6, "start", line.name);
  }
  return fmt::format("<svg viewBox='0 0 {} {}' role='img' aria-label='{}'>\n{}\n</svg>", chart_width, height,
                     escaped(chart.title), svg);
}

std::string to_svg(const ColorMapChart& chart) {
  constexpr int shades = 48;
  constexpr double bar_left = chart_width - 100;
  GridAxis x(chart.cells, 0);
  GridAxis y(chart.cells, 1);
  x.scale.end = bar_left - 14;
  std::tie(y.scale.start, y.scale.end) = std::pair(plot_bottom, plot_top);
  Scale value{.start = plot_bottom, .end = plot_top};
  for (const Vec3d cell : chart.cells) value.cover({cell.z});
  value.logarithmic = value.low > 0 && value.high > 20 * value.low;
  value.pad(0);
  std::string svg = axes(chart, x.scale, y.scale);
  std::map<int, std::string> paths;
  const auto add = [&](int shade, std::pair<double, double> across, std::pair<double, double> up) {
    paths[shade] += fmt::format("M{0:.1f} {2:.1f}H{1:.1f}V{3:.1f}H{0:.1f}Z", across.first, across.second,
                                up.first, up.second);
  };
  const double band = (plot_top - plot_bottom) / shades;
  for (const Vec3d cell : chart.cells)
    add(std::clamp(static_cast<int>((value.place(cell.z) - plot_bottom) / band), 0, shades - 1),
        x.ends_of(cell.x), y.ends_of(cell.y));
  for (int shade = 0; shade < shades; ++shade)
    add(shade, {bar_left, bar_left + 14}, {plot_bottom + shade * band, plot_bottom + (shade + 1) * band});
  for (const auto& [shade, path] : paths)
    svg += fmt::format("\n<path shape-rendering='crispEdges' fill='{}' d='{}'/>",
                       shade_at(shade / (shades - 1.0)), path);
  for (const Tick& tick : ticks_between(value.low, value.high, 6, value.logarithmic))
    svg += text_at(bar_left + 19, value.place(tick.value) + 4, "start", tick.label);
  svg += "<g transform='rotate(-90)'>" +
         text_at(-(plot_bottom + plot_top) / 2, chart_width - 6, "middle", chart.value_label) + "</g>";
  return fmt::format("<svg viewBox='0 0 {} {}' role='img' aria-label='{}'>\n{}\n</svg>", chart_width,
                     plot_bottom + 46, escaped(chart.title), svg);
}

}  // namespace mote
