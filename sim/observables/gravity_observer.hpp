// The observables of star clusters and planets. docs/gravity.md defines each column.
#pragma once

#include "sim/observables/probe.hpp"

namespace mote {

class GravityObserver {
 public:
  /// Both must outlive it.
  GravityObserver(const ObservableConfig& settings, const Config& config)
      : settings_(settings), config_(config) {}

  /// The engine's forces must have been evaluated with tallies. The first call fixes what later ones compare
  /// with.
  Rows observe(Replica replica, double energy_lost_in_mergers);
  void persist(Archive& archive, const std::string& prefix) {
    archive.keep(prefix + "reference", reference_);
  }

 private:
  Rows conservation(Replica replica, double energy_lost);
  Rows radial_profile(const System& bodies);
  Rows bound_mass(Replica replica, System bodies) const;
  Rows orbital_elements(const System& all, std::span<const int32_t> members) const;

  const ObservableConfig& settings_;
  const Config& config_;
  std::vector<double> reference_;
};

}  // namespace mote
