// The folder of a sweep: a manifest, a subfolder for each job, and a table of results across them.
#pragma once

#include "io/deck/sweep.hpp"
#include "io/folder/folder_record.hpp"

namespace mote {

constexpr const char* manifest_name = "manifest.csv";
constexpr const char* results_name = "results.csv";

std::string job_folder_name(int64_t job);
/// A job's number and parameters, as its summary records them.
Document describe_job(const Sweep& sweep, int64_t job);

/// Unless `overwrite`, throws InputError if that would give an earlier sweep's jobs other parameters.
void write_manifest(const std::filesystem::path& folder, FolderRecord& record, const Sweep& sweep,
                    bool overwrite);

struct FinishedJob {
  Document parameters;
  Named<std::string> figures;  ///< By their columns in the table.
};

/// What one job's folder says.
struct JobResult {
  std::string status;
  std::string deck;  ///< This and the rest are for a job that is done.
  FinishedJob finished;
};

JobResult read_job(const std::filesystem::path& folder, int64_t job, std::string_view row_of_manifest);
/// As a field of the tables.
std::string csv_value(const Document& value);

struct SweepResults {
  std::string table;  ///< CSV, with a row for every job of the manifest.
  int64_t jobs = 0;
  std::vector<FinishedJob> finished;
  Named<std::vector<int64_t>> unfinished;     ///< By status.
  Named<std::vector<int64_t>> deck_variants;  ///< The finished jobs, by the deck that they ran.

  /// Such as "125 of 128 jobs are done; failed: 7; missing: 3-4".
  std::string outline() const;
};

/// Reads the manifest and each job's summary.
SweepResults collect_results(const std::filesystem::path& folder);

}  // namespace mote
