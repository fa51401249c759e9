// Keeping a sweep's results.csv current at a cost to each job that does not grow with the sweep. A job notes
// in a list that it has begun and that it has ended, and only the summaries of listed jobs are read again.
// Many jobs may be in here at once.
#pragma once

#include "io/output/sweep_folder.hpp"

namespace mote {

/// Before one job runs, or with no number all of them. Writes the manifest if need be. Throws InputError if
/// the tables are someone else's files, or unless `overwrite` if an earlier sweep's jobs would get other
/// parameters.
void begin_jobs(const std::filesystem::path& folder, const Sweep& sweep, std::optional<int64_t> job,
                bool overwrite);

/// Renews the table, and returns all of the results but the figures of finished jobs. In a long sweep a job
/// may leave that to one that will end later, and returns none.
std::optional<SweepResults> end_jobs(const std::filesystem::path& folder, const Sweep& sweep,
                                     std::optional<int64_t> job);

}  // namespace mote
