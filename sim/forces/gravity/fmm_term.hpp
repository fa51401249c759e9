#pragma once

#include <memory>

#include "sim/forces/term/force_term.hpp"

namespace mote {

constexpr size_t max_fmm_softenings = 8;

/// Newtonian gravity by the fast multipole method, for one replica.
std::unique_ptr<ForceTerm> make_fmm(const TermContext& context, const GravityConfig& config,
                                    const System& system);

}  // namespace mote
