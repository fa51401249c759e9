// outcomes.csv: a row for each copy, with what it was given and what became of it.
#pragma once

#include "io/support/output_file.hpp"
#include "sim/config/config.hpp"
#include "sim/measure/run_result.hpp"

namespace mote {

struct CopyOutcome {
  const Config& config;
  const RunResult& result;
  bool is_done = false;
  std::string error;  ///< Of one that blew up.

  /// completed, blow_up, unfinished, or the first condition that ended one of its stages of dynamics.
  std::string kind() const;
  /// The rest of what that condition or error said.
  std::string detail() const;
};

void write_outcomes(OutputFile& file, std::span<const CopyOutcome> copies);

}  // namespace mote
