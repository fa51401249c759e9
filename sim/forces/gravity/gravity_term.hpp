// The two terms for Newtonian gravity.
#pragma once

#include "sim/forces/term/force_term.hpp"

namespace mote {

constexpr size_t max_fmm_softenings = 8;

/// Whether so few bodies, with no softening, suit the kernels that take many such systems at once.
bool is_few_body_gravity(const GravityConfig& config, const System& system);

TermPointer make_direct_gravity(const TermContext& context, const GravityConfig& config,
                                std::span<const System> replicas);

/// The fast multipole method takes one replica.
TermPointer make_fmm(const TermContext& context, const GravityConfig& config, const System& system);

}  // namespace mote
