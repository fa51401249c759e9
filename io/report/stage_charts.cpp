#include "io/report/stage_charts.hpp"

#include <fmt/format.h>

#include <set>

namespace mote {
namespace {

constexpr size_t time_column = 1, stage_column = 2, first_value_column = 3;

/// The rows of one stage.
struct StageRows {
  const TimeSeries& table;
  size_t first, end;

  std::vector<double> of(size_t column) const {
    return {table[column].second.data() + first, table[column].second.data() + end};
  }

  /// The strain that grew most, or else time.
  size_t driving_column() const {
    size_t driving = time_column;
    double largest = 0;
    for (size_t column = first_value_column; column < table.size(); ++column) {
      if (!table[column].first.starts_with("strain_")) continue;
      for (const double strain : of(column)) {
        // A little below any real deformation, and above rounding.
        if (std::abs(strain) > std::max(largest, 1e-12)) {
          largest = std::abs(strain);
          driving = column;
        }
      }
    }
    return driving;
  }

  void add_curves(const std::string& stage, std::vector<StageCurve>& curves) const {
    const bool has_abscissa =
        std::set<std::string>{"r", "k", "lag", "x", "y", "z"}.contains(table[first_value_column].first);
    const size_t driving = has_abscissa ? first_value_column : driving_column();
    for (size_t column = first_value_column + (has_abscissa ? 1 : 0); column < table.size(); ++column) {
      const std::string& name = table[column].first;
      if (name.ends_with("_error") || name == "origins" || name == "vectors") continue;
      const bool is_stress = name.starts_with("stress_");
      const size_t x = has_abscissa || is_stress ? driving : time_column;
      StageCurve curve{name, table[x].first, is_stress ? "stress" : name, {stage, of(x), of(column)}};
      if (is_stress && x != time_column) curve.title += " against " + curve.x;
      if (column + 1 < table.size() && table[column + 1].first == name + "_error")
        curve.line.error = of(column + 1);
      curve.logarithmic_x = curve.x == "lag" && end - first > 2;
      // The lag zero has no place on that axis.
      if (curve.logarithmic_x && curve.line.x.front() == 0) curve.line.y.front() = std::nan("");
      curves.push_back(std::move(curve));
    }
  }
};

}  // namespace

std::vector<StageCurve> stage_curves(const TimeSeries& table, std::span<const std::string> stage_names) {
  const std::vector<double>& stages = table[stage_column].second;
  std::vector<StageCurve> curves;
  for (size_t first = 0, end = 1; first < stages.size(); first = end++) {
    while (end < stages.size() && stages[end] == stages[first]) ++end;
    const double stage = stages[first];
    const bool is_known = stage >= 0 && stage < static_cast<double>(stage_names.size());
    const std::string name = is_known ? stage_names[static_cast<size_t>(stage)] : "";
    StageRows{table, first, end}.add_curves(name.empty() ? fmt::format("stage {}", stage) : name, curves);
  }
  return curves;
}

}  // namespace mote
