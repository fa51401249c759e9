// Reads log.csv and the observables' files: tables of numbers whose columns start with step and time.
#pragma once

#include "sim/config/config.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

using TimeSeries = Named<std::vector<double>>;

/// Returns nothing if there is no such header. A last row that is cut short is dropped, since a job may be
/// writing it. An empty field, nan or inf gives NaN. Throws InputError.
std::optional<TimeSeries> read_time_series(const std::filesystem::path& path);

}  // namespace mote
