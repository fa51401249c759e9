// How to chart a table whose columns start with step, time and stage.
#pragma once

#include "io/report/svg_chart.hpp"
#include "io/support/time_series.hpp"

namespace mote {

/// Curves with one title share a chart. The axes are named as columns are.
struct StageCurve {
  std::string title, x, y;
  ChartLine line;
  bool logarithmic_x = false;
};

/// For each quantity, a curve for each stage: against the distance, wave number, lag or strain if the table
/// has one, and otherwise against time. A stage with an empty name goes by its number.
std::vector<StageCurve> stage_curves(const TimeSeries& table, std::span<const std::string> stage_names);

}  // namespace mote
