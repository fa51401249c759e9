// How to chart a sweep's results against what it varies.
#pragma once

#include "io/output/sweep_folder.hpp"
#include "io/report/svg_chart.hpp"
#include "sim/base/units.hpp"

namespace mote {

/// A chart of each mean against the first variable that takes several numbers, apart from the seed. Jobs that
/// differ only in their seeds are averaged, and each combination of the other variables has a line.
Named<Chart> sweep_charts(std::span<const FinishedJob> jobs, std::optional<UnitSystem> units);

}  // namespace mote
