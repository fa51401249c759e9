#include "io/report/cosmic_charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace mote {
namespace {

struct CosmicTable {
  const char *title, *own_column;
  const char *x, *x_unit;
  const char *y, *y_label, *y_unit;
  bool is_scatter;
};

constexpr std::array<CosmicTable, 3> cosmic_tables = {
    {{"power spectrum", "shot_noise", "k", "h/Mpc", "power", "power", "Mpc³/h³", false},
     {"mass function", "dn_dlog10m", "mass", "Msun/h", "dn_dlog10m", "dn / dlog₁₀M", "h³/Mpc³", false},
     {"haloes", "dispersion", "mass", "Msun/h", "dispersion", "dispersion", "km/s", true}}};

const std::vector<double>* column_named(const TimeSeries& table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &TimeSeries::value_type::first);
  return found != table.end() ? &found->second : nullptr;
}

std::vector<ChartLine> lines_by_time(const TimeSeries& table, const CosmicTable& kind) {
  const std::vector<double>& times = table[1].second;
  const std::vector<double>* redshifts = column_named(table, "redshift");
  const std::vector<double>& x = *column_named(table, kind.x);
  const std::vector<double>& y = *column_named(table, kind.y);
  constexpr size_t most_points = 2000;
  std::vector<ChartLine> lines;
  for (size_t row = 0; row < times.size(); ++row) {
    if (row == 0 || times[row] != times[row - 1]) {
      lines.push_back({.name = redshifts != nullptr ? fmt::format("z = {:.3g}", (*redshifts)[row])
                                                    : fmt::format("time {:.6g}", times[row]),
                       .is_scatter = kind.is_scatter});
    }
    // An empty bin has no place on a logarithmic axis.
    if (!(y[row] > 0) || lines.back().x.size() == most_points) continue;
    lines.back().x.push_back(x[row]);
    lines.back().y.push_back(y[row]);
  }
  return lines;
}

}  // namespace

std::optional<Chart> cosmic_chart(const TimeSeries& table, bool has_physical_units, size_t most) {
  const bool has_units = has_physical_units && column_named(table, "redshift") != nullptr;
  const auto label = [&](const char* name, const char* unit) {
    return has_units ? fmt::format("{} ({})", name, unit) : name;
  };
  for (const CosmicTable& kind : cosmic_tables) {
    const auto is_there = [&](const char* name) { return column_named(table, name) != nullptr; };
    if (!std::ranges::all_of(std::array{kind.own_column, kind.x, kind.y}, is_there)) continue;
    Chart chart{kind.title, label(kind.x, kind.x_unit), label(kind.y_label, kind.y_unit), {}, true, true};
    const std::vector<ChartLine> lines = lines_by_time(table, kind);
    const size_t count = std::min(kind.is_scatter ? 1 : most, lines.size());
    for (size_t left = count; left-- > 0;)
      chart.lines.push_back(
          lines[lines.size() - 1 - left * (lines.size() - 1) / std::max<size_t>(count - 1, 1)]);
    return chart;
  }
  return column_named(table, "halo") != nullptr ? std::optional(Chart{}) : std::nullopt;
}

}  // namespace mote
