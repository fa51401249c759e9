#pragma once

#include "io/report/svg_chart.hpp"
#include "io/support/time_series.hpp"

namespace mote {

/// Returns the chart of a power spectrum, a mass function or a catalogue of haloes, with a line for each of
/// up to `most` times. For a list of members it has no lines, and for any other table there is none.
std::optional<Chart> cosmic_chart(const TimeSeries& table, bool has_physical_units, size_t most);

}  // namespace mote
