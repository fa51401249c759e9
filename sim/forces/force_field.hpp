// A deck's terms, taken together.
#pragma once

#include "sim/forces/term/force_term.hpp"
#include "sim/neighbors/grid_layout.hpp"

namespace mote {

/// Checks the terms against the system with no device, and describes each in a line. Throws KeyError.
std::vector<std::string> check_forces(const ForcesConfig& config, const System& system, const Units& units,
                                      std::vector<std::string>& warnings);

/// The range's cutoff is zero if no term needs lists.
ListRange list_range_of(const ForcesConfig& config, const System& system);

/// The terms' columns in the log.
std::vector<std::string> energy_names(const ForcesConfig& config);
/// Their columns that are no energies.
std::vector<std::string> value_names(const ForcesConfig& config);

/// The replicas must outlive the terms, and share their topology and groups.
std::vector<TermPointer> make_terms(const TermContext& context, const ForcesConfig& config,
                                    std::span<const System> replicas);

/// Queues one evaluation of the forces. Returns whether the last term also runs the request's next step.
bool queue_terms(Device& device, std::span<const TermPointer> terms, ForceRequest request);

}  // namespace mote
