#include "io/report/sweep_charts.hpp"

#include <cmath>
#include <map>
#include <set>

#include "io/support/yaml.hpp"
#include "sim/measure/statistics.hpp"
#include "sim/observables/common/column_units.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

constexpr std::string_view mean_suffix = "_mean";

/// A number, and its unit if it has one.
std::pair<std::optional<double>, std::string> amount_of(const FinishedJob& job, size_t variable) {
  const std::string& text = job.parameters.items.at(variable).scalar;
  const size_t space = std::min(text.find(' '), text.size());
  return {parse_real(text.substr(0, space)), text.substr(std::min(space + 1, text.size()))};
}

bool suits_an_axis(std::span<const FinishedJob> jobs, size_t variable) {
  std::set<double> values;
  for (const FinishedJob& job : jobs) {
    const auto [value, unit] = amount_of(job, variable);
    if (!value || !std::isfinite(*value) || unit != amount_of(jobs.front(), variable).second) return false;
    values.insert(*value);
  }
  return values.size() > 1;
}

std::string line_name_of(const FinishedJob& job, size_t axis) {
  Document others = Document::map();
  for (size_t variable = 0; variable < job.parameters.keys.size(); ++variable) {
    if (variable != axis && job.parameters.keys[variable] != "seed")
      others.add(job.parameters.keys[variable], job.parameters.items[variable]);
  }
  return others.keys.empty() ? "" : to_inline_yaml(others);
}

struct SweepPoint {
  Spread seeds;
  double own_error = NAN;  ///< For a lone job.
};

ChartLine line_through(const std::string& name, const std::map<double, SweepPoint>& points) {
  ChartLine line{name};
  for (const auto& [x, point] : points) {
    const Estimate estimate = point.seeds.estimate();
    line.x.push_back(x);
    line.y.push_back(estimate.mean);
    line.error.push_back(estimate.samples > 1 ? estimate.error : point.own_error);
  }
  return line;
}

}  // namespace

Named<Chart> sweep_charts(std::span<const FinishedJob> jobs, std::optional<UnitSystem> units) {
  if (jobs.empty()) return {};
  const std::vector<std::string>& variables = jobs.front().parameters.keys;
  size_t axis = 0;
  while (axis < variables.size() && (variables[axis] == "seed" || !suits_an_axis(jobs, axis))) ++axis;
  if (axis == variables.size()) return {};

  Named<Named<std::map<double, SweepPoint>>> figures;
  for (const FinishedJob& job : jobs) {
    const std::string line = line_name_of(job, axis);
    for (size_t index = 0; index + 1 < job.figures.size(); ++index) {
      const auto& [column, text] = job.figures[index];
      const std::optional<double> mean = parse_real(text);
      if (!mean || !column.ends_with(mean_suffix)) continue;
      auto& lines = entry_for(figures, column.substr(0, column.size() - mean_suffix.size()));
      SweepPoint& point = entry_for(lines, line)[amount_of(job, axis).first.value_or(0)];
      point.seeds.add(*mean);
      point.own_error = parse_real(job.figures[index + 1].second).value_or(NAN);
      if (lines.size() > most_chart_lines) lines.pop_back();
    }
  }

  const std::string unit = amount_of(jobs.front(), axis).second;
  Named<Chart> charts;
  for (const auto& [figure, lines] : figures) {
    Chart chart{label_of(figure, std::nullopt) + " against " + variables[axis],
                variables[axis] + (unit.empty() ? "" : " (" + unit + ")"), label_of(figure, units)};
    for (const auto& [name, points] : lines) chart.lines.push_back(line_through(name, points));
    charts.emplace_back(chart.title, chart);
  }
  return charts;
}

}  // namespace mote
