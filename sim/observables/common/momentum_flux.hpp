#pragma once

#include "kernels/observe/stress.hpp"
#include "sim/measure/totals.hpp"

namespace mote {

/// Returns the pressure tensor times the volume, as an energy: the whole system's, or that of some members.
inline Virial momentum_flux(Replica replica, std::optional<Members> members = std::nullopt) {
  const Replica::EnergyVirials per_atom =
      members ? replica.per_atom_energy_virials() : Replica::EnergyVirials{};
  const Totals sums = observed_totals(replica, replica.count(),
                                      SumMomentumFlux{replica.view(), members.value_or(Members{}),
                                                      per_atom.values, replica.units().mv2_to_energy});
  Virial flux = members ? Virial{} : replica.measure().forces.whole_virial();
  for (size_t k = 0; k < flux.size(); ++k) flux.at(k) += sums.at(k);
  return flux;
}

}  // namespace mote
