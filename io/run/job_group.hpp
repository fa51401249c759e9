#pragma once

#include "io/run/job.hpp"

namespace mote {

/// Runs one job, or several that can share launches. Reports each one's errors, and returns the worst status.
ExitStatus run_jobs(std::vector<JobPlan> plans, const RunSetting& setting);

}  // namespace mote
