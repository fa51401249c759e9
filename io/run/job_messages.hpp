// What a job says on the terminal.
#pragma once

#include "io/run/job_plan.hpp"

namespace mote {

void print_beginning(const JobPlan& plan, const std::string& device, Precision precision);
void print_resuming(const JobPlan& plan, const Archive& checkpoint);
/// Stages that ended early or failed to, and the error of the forces. Returns those that are warnings,
/// for the job to print and keep.
std::vector<std::string> print_events(const JobPlan& plan, const std::optional<ForceError>& error_check,
                                      bool quiet);
void print_stop(const JobPlan& plan, const Document& summary, const std::string& reason);
void print_ending(const Document& summary, const std::filesystem::path& folder);
void print_profile(const Profile::Totals& totals);

}  // namespace mote
