// The one place that knows which terms a deck can ask for.
#pragma once

#include <memory>

#include "sim/forces/force_term.hpp"

namespace mote {

/// Checks the terms against the system with no device, and describes each in a line. Throws KeyError.
std::vector<std::string> check_forces(const ForcesConfig& config, const System& system);

bool uses_fmm(const GravityConfig& gravity, const System& system);

/// The replicas must outlive the terms.
std::vector<std::unique_ptr<ForceTerm>> make_terms(const TermContext& context, const ForcesConfig& config,
                                                   std::span<const System> replicas);

}  // namespace mote
