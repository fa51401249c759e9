// The three terms for Newtonian gravity.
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

/// Periodic gravity gives its energy's slope in the logarithm of the softening as a value of this name.
constexpr std::string_view softening_slope_name = "softening_slope";

/// It takes one replica, and must be the only term.
TermPointer make_periodic_gravity(const TermContext& context, const ForcesConfig& forces,
                                  const System& system);
/// Estimates its memory for each body.
double periodic_gravity_bytes(const GravityConfig& config, const System& system, Precision precision);

}  // namespace mote
