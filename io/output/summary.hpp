#pragma once

#include "io/document.hpp"
#include "sim/stages.hpp"

namespace mote {

constexpr int summary_version = 1;

const char* precision_name(Precision precision);

enum class RunStatus { done, stopped, failed };

struct RunOrigin {
  Document job;  ///< Null outside a sweep.
  std::string input_files;
};

/// summary.json. `error` is for a run that failed.
Document summarize(const Engine& engine, const StageLoop& loop, const RunOrigin& origin, RunStatus status,
                   const std::string& error = "");

Document describe_audit(const ForceAudit& audit);

/// A folder's summary, or null if it has none that can be read.
Document read_summary(const std::filesystem::path& folder);
bool is_done(const Document& summary);

}  // namespace mote
