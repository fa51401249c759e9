// The charts of a sweep's results.
#pragma once

#include "io/output/sweep_folder.hpp"
#include "io/report/svg_chart.hpp"

namespace mote {

/// Charts each mean against the first variable that takes several numbers, apart from the seed. Jobs that
/// differ only in their seeds are averaged, and each combination of the other variables has a line.
Named<Chart> sweep_charts(std::span<const FinishedJob> jobs, std::optional<UnitSystem> units);

/// Maps each result that varies over the first two such variables. Each combination of the others has a map.
std::vector<ColorMapChart> sweep_maps(std::span<const FinishedJob> jobs, std::optional<UnitSystem> units);

}  // namespace mote
