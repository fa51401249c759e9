#pragma once

#include "kernels/electrostatics/near_charges.hpp"
#include "sim/forces/electrostatics/charge_mesh.hpp"
#include "sim/forces/electrostatics/coulomb_config.hpp"
#include "sim/forces/electrostatics/ewald_plan.hpp"
#include "sim/parameters/special_pairs.hpp"
#include "sim/state/by_tag_table.hpp"

namespace mote {

/// Returns the charges by tag, times the square root of Coulomb's constant in the medium.
std::vector<double> scaled_charges(const CoulombConfig& config, const System& system, const Units& units);

/// Lists the pairs whose factors are not both 1, in both orders. The weights of 1-4 pairs are part of
/// Coulomb's.
std::vector<SpecialPair> charged_special_pairs(const ForcesConfig& forces, const System& system);

/// A system's charges on a device, and the bonded neighbours whose forces are scaled.
struct Charges {
  Charges(const TermContext& context, const ForcesConfig& forces, const System& system);

  MeshSources sources() const { return {by_tag.data(), census.largest}; }

  std::vector<double> on_host;  ///< Indexed by molecule template, as the tables are.
  ChargeCensus census;
  Buffer<double> by_tag;
  ByTagTable<SpecialCharge> partners;
};

}  // namespace mote
