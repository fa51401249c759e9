// The folder of a sweep: a manifest, a subfolder for each job, and a table of results across them.
//
// Keeping the table current costs each job a time that does not grow with the sweep: a job notes in a list
// that it has begun and ended, and only the summaries of listed jobs are read again. Many jobs may do so at
// once.
#pragma once

#include "io/deck/sweep.hpp"

namespace mote {

constexpr const char* manifest_name = "manifest.csv";
constexpr const char* results_name = "results.csv";

std::string job_folder_name(int64_t job);
/// A job's number and parameters, as its summary records them.
Document describe_job(const Sweep& sweep, int64_t job);

struct FinishedJob {
  Document parameters;
  Named<std::string> figures;  ///< By their columns in the table.
};

struct SweepResults {
  std::string table;  ///< CSV, with a row for every job of the manifest.
  int64_t jobs = 0;
  std::vector<FinishedJob> finished;
  Named<std::vector<int64_t>> unfinished;     ///< By status.
  Named<std::vector<int64_t>> deck_variants;  ///< The finished jobs, by the deck that they ran.

  /// Returns a line such as "125 of 128 jobs are done; failed: 7; missing: 3-4".
  std::string outline() const;
};

/// Reads the manifest and each job's summary.
SweepResults collect_results(const std::filesystem::path& folder);

/// Call it before one job runs, or with no number all. Writes the manifest if need be. Throws InputError if
/// the tables are someone else's files, or unless `overwrite` if an earlier sweep's jobs would get other
/// parameters.
void begin_jobs(const std::filesystem::path& folder, const Sweep& sweep, std::optional<int64_t> job,
                bool overwrite);

/// Renews the table, and returns all of the results but the figures of finished jobs. In a long sweep a job
/// may leave that to one that will end later, and returns none.
std::optional<SweepResults> end_jobs(const std::filesystem::path& folder, const Sweep& sweep,
                                     std::optional<int64_t> job);

}  // namespace mote
