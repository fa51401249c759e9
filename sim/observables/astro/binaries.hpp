// The binaries of a cluster. docs/gravity.md defines them, and each column.
#pragma once

#include "sim/observables/common/observable.hpp"

namespace mote {

inline constexpr std::array binary_columns{"id", "other", "mass", "a", "e", "binding_energy", "hardness"};

/// Returns a row for each binary. `energy_unit` is that of a unit mass times a unit velocity squared.
Rows binaries_of(const System& bodies, const GravityConfig& gravity, double energy_unit);
/// Returns one row, which sums those up.
Rows census_of(const System& bodies, const GravityConfig& gravity, double energy_unit);

}  // namespace mote
