#pragma once

#include "sim/measure/run_result.hpp"
#include "sim/text/document.hpp"

namespace mote {

constexpr int summary_version = 1;

const char* precision_name(Precision precision);

enum class RunStatus { done, stopped, failed };

struct RunFacts {
  Document job;  ///< Null outside a sweep.
  std::string input_files;
  const Device& device;
  Precision precision;
  std::optional<ForceError> force_error;
  const Communicator* ranks = nullptr;
  Named<int64_t> outcomes;  ///< How many copies came to each. Empty without copies.
  std::vector<std::string> warnings;
};

/// Returns the contents of summary.json. `error` is for a run that failed.
Document summarize(const RunResult& result, const RunFacts& facts, RunStatus status,
                   const std::string& error = "");

Document describe_force_error(const ForceError& force_error);

/// A folder's summary, or null if it has none that can be read.
Document read_summary(const std::filesystem::path& folder);
bool is_done(const Document& summary);

}  // namespace mote
