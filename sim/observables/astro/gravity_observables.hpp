// The observables of star clusters and planets. docs/gravity.md defines each column.
#pragma once

#include "sim/events/energy_error.hpp"
#include "sim/observables/astro/primaries.hpp"
#include "sim/observables/common/observable.hpp"

namespace mote {

class GravityObservables {
 public:
  /// All three must outlive it.
  GravityObservables(const ObservableConfig& settings, const Config& config, Replica replica);

  /// The engine's forces must have been evaluated with energies and virials. The first call fixes what later
  /// ones compare with.
  Rows observe(Replica replica, const SampleContext& sampling);
  void persist(Archive& archive, const std::string& prefix);

 private:
  double energy_error(double energy, const SampleContext& sampling);
  Rows conservation(Replica replica, const SampleContext& sampling);
  Rows radial_profile(const System& bodies);
  Rows orbital_elements(const System& all, std::span<const int32_t> members) const;

  const ObservableConfig& settings_;
  const Config& config_;
  std::vector<double> reference_;
  std::unique_ptr<EnergyReference> first_energies_;  ///< Null unless the forces are gravity alone.
  std::vector<DeckOrbit> deck_orbits_;
};

}  // namespace mote
