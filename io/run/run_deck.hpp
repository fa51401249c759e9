#pragma once

#include "io/job/messages.hpp"
#include "io/job/run_options.hpp"
#include "io/run/viewers.hpp"

namespace mote {

/// Runs or resumes a deck's job, or its sweep, in its folder. A job reports its own errors. Throws InputError
/// for those before any job.
ExitStatus run_deck(const RunOptions& options, const Viewers& viewers);

}  // namespace mote
