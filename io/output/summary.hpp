#pragma once

#include "io/document.hpp"
#include "sim/stages.hpp"

namespace mote {

constexpr int summary_version = 1;

const char* precision_name(Precision precision);

/// summary.json. `error` is empty for a run that finished.
Document summarize(const Engine& engine, const StageLoop& loop, const std::string& error);

}  // namespace mote
