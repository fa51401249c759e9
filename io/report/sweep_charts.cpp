#include "io/report/sweep_charts.hpp"

#include <map>
#include <set>

#include "io/support/yaml.hpp"
#include "sim/measure/stage_report.hpp"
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

std::string others_of(const FinishedJob& job, std::span<const size_t> axes) {
  Document others = Document::map();
  for (size_t variable = 0; variable < job.parameters.keys.size(); ++variable) {
    if (std::ranges::count(axes, variable) == 0 && job.parameters.keys[variable] != "seed")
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

std::vector<size_t> axes_of(std::span<const FinishedJob> jobs) {
  std::vector<size_t> axes;
  for (size_t variable = 0; !jobs.empty() && variable < jobs.front().parameters.keys.size(); ++variable) {
    if (jobs.front().parameters.keys[variable] != "seed" && suits_an_axis(jobs, variable))
      axes.push_back(variable);
  }
  return axes;
}

std::string axis_label(const FinishedJob& job, size_t variable) {
  const std::string unit = amount_of(job, variable).second;
  return job.parameters.keys[variable] + (unit.empty() ? "" : " (" + unit + ")");
}

std::string without_suffix(const std::string& column) {
  return column.substr(0, column.size() - (column.ends_with(mean_suffix) ? mean_suffix.size() : 0));
}

using MapCells = std::map<std::pair<double, double>, Spread>;

/// A reason for ending counts as one for its own kind and zero for each other, so seeds give their shares.
Named<double> outcomes_of(const FinishedJob& job, const std::set<std::string>& reasons) {
  Named<double> outcomes;
  std::string reason;
  for (const auto& [column, text] : job.figures) {
    const bool is_error_bar = column.ends_with("_error") && column != "energy_error";
    if (column == "ended_by") reason = text;
    if (const std::optional<double> value = parse_real(text); value && !is_error_bar)
      outcomes.emplace_back(without_suffix(column), *value);
  }
  for (const std::string& kind : reasons)
    outcomes.emplace_back("ended_by_" + kind, reason.starts_with(kind) ? 1 : 0);
  std::ranges::stable_sort(outcomes, {},
                           [](const auto& own) { return !StageReport::holds_last_value(own.first); });
  return outcomes;
}

}  // namespace

Named<Chart> sweep_charts(std::span<const FinishedJob> jobs, std::optional<UnitSystem> units) {
  const std::vector<size_t> axes = axes_of(jobs);
  if (axes.empty()) return {};
  const size_t axis = axes.front();
  Named<Named<std::map<double, SweepPoint>>> figures;
  for (const FinishedJob& job : jobs) {
    const std::string line = others_of(job, {&axis, 1});
    for (size_t index = 0; index < job.figures.size(); ++index) {
      const auto& [column, text] = job.figures[index];
      const std::optional<double> mean = parse_real(text);
      if (!mean || !(column.ends_with(mean_suffix) || StageReport::holds_last_value(column))) continue;
      auto& lines = entry_for(figures, without_suffix(column));
      SweepPoint& point = entry_for(lines, line)[amount_of(job, axis).first.value_or(0)];
      point.seeds.add(*mean);
      if (column.ends_with(mean_suffix))
        point.own_error = parse_real(job.figures.at(index + 1).second).value_or(NAN);
      if (lines.size() > most_chart_lines) lines.pop_back();
    }
  }

  Named<Chart> charts;
  for (const auto& [figure, lines] : figures) {
    Chart chart{label_of(figure, std::nullopt) + " against " + jobs.front().parameters.keys[axis],
                axis_label(jobs.front(), axis), label_of(figure, units)};
    for (const auto& [name, points] : lines) chart.lines.push_back(line_through(name, points));
    charts.emplace_back(chart.title, chart);
  }
  return charts;
}

std::vector<ColorMapChart> sweep_maps(std::span<const FinishedJob> jobs, std::optional<UnitSystem> units) {
  constexpr size_t most_for_a_result = 6;
  std::vector<size_t> axes = axes_of(jobs);
  if (axes.size() < 2) return {};
  axes.resize(2);
  std::set<std::string> reasons;
  for (const FinishedJob& job : jobs) {
    for (const auto& [column, text] : job.figures) {
      if (column == "ended_by") reasons.insert(text.substr(0, text.find(':')));
    }
  }
  Named<Named<MapCells>> results;
  for (const FinishedJob& job : jobs) {
    const std::string others = others_of(job, axes);
    const std::pair place(amount_of(job, axes[0]).first.value_or(0),
                          amount_of(job, axes[1]).first.value_or(0));
    for (const auto& [name, value] : outcomes_of(job, reasons)) {
      Named<MapCells>& own = entry_for(results, name);
      entry_for(own, others)[place].add(value);
      if (own.size() > most_for_a_result) own.pop_back();
    }
  }
  std::vector<ColorMapChart> maps;
  for (const auto& [name, own] : results) {
    for (const auto& [others, cells] : own) {
      ColorMapChart map{{"map of " + label_of(name, std::nullopt) + (others.empty() ? "" : ", for " + others),
                         axis_label(jobs.front(), axes[0]), axis_label(jobs.front(), axes[1])},
                        label_of(name, units)};
      for (const auto& [place, spread] : cells)
        map.cells.push_back({place.first, place.second, spread.estimate().mean});
      const auto [least, most] = std::ranges::minmax(map.cells, {}, &Vec3d::z);
      if (least.z < most.z) maps.push_back(std::move(map));
    }
  }
  return maps;
}

}  // namespace mote
