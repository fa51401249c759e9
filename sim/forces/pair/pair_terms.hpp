// The pair terms. The replicas must outlive what a make_ function returns.
#pragma once

#include "sim/forces/term/force_term.hpp"
#include "sim/parameters/pair_table.hpp"

namespace mote {

void declare_pair_term(Section& section, PairStyle style, std::optional<PairConfig>& term);

/// This makes wca, and lj with a plain or shifted cutoff.
TermPointer make_lennard_jones(const TermContext& context, const PairConfig& config,
                               std::span<const System> replicas);
TermPointer make_any_potential(const TermContext& context, const PairConfig& config,
                               std::span<const System> replicas);
TermPointer make_formula(const TermContext& context, const PairConfig& config, const System& system);
/// Throws KeyError where the energy or the force at a cutoff is not finite.
void check_formula(const PairConfig& config, const PairTable& table);

/// Whether the Coulomb term's sweep takes in the Lennard-Jones term, which is then not made.
bool coulomb_includes_vdw(const ForcesConfig& forces, const System& system);

}  // namespace mote
