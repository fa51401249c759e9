#pragma once

#include "io/output/outcomes.hpp"
#include "io/output/run_folder.hpp"

namespace mote {

/// Makes the log and each observable's table from the rows of the copies: each column's mean, its standard
/// error, and the number of copies. With tempering they are the first copy's own rows instead. Throws
/// RunError.
void write_copy_means(const RunFolder& folder, const Config& config, std::span<const CopyOutcome> copies);

}  // namespace mote
