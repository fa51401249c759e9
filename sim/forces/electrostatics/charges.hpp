#pragma once

#include "kernels/electrostatics/near_charges.hpp"
#include "sim/forces/electrostatics/coulomb_config.hpp"
#include "sim/forces/electrostatics/ewald_plan.hpp"
#include "sim/forces/term/force_term.hpp"
#include "sim/state/by_tag_table.hpp"

namespace mote {

/// By tag, times the square root of Coulomb's constant in the medium.
std::vector<double> scaled_charges(const CoulombConfig& config, const System& system, const Units& units);

/// A system's charges on a device, and the bonded neighbours whose forces are scaled.
struct Charges {
  Charges(const TermContext& context, const ForcesConfig& forces, const System& system);

  std::vector<double> on_host;  ///< Like the tables, for the table of molecule templates.
  ChargeCensus census;
  Buffer<double> by_tag;
  ByTagTable<SpecialCharge> partners;
};

/// These two throw KeyError.
void check_direct_charges(const CoulombConfig& config, double particles);
TermSummary describe_coulomb(const ForcesConfig& forces, const System& system, const Units& units);

}  // namespace mote
