// The tables that sum up a run with copies.
#pragma once

#include "io/output/run_folder.hpp"
#include "sim/config/config.hpp"
#include "sim/measure/run_result.hpp"

namespace mote {

struct CopyOutcome {
  const Config& config;
  const RunResult& result;
  bool is_done = false;
  std::string error;  ///< Empty unless the copy blew up.

  /// The kind is completed, blow_up, out_of_range, unfinished, or the first condition that ended a stage.
  std::string kind() const;
  /// The detail is the rest of that condition's or error's message.
  std::string detail() const;
};

/// Writes outcomes.csv, and makes the log and each observable's table from the copies' rows: each column's
/// mean, its standard error and the number of copies, or with tempering the first copy's rows. Throws
/// RunError.
void write_copy_tables(const RunFolder& folder, const Config& config, std::span<const CopyOutcome> copies);

}  // namespace mote
