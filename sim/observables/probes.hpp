// The kinds of Probe. The settings and the engine must outlive each.
#pragma once

#include "sim/observables/probe.hpp"

namespace mote {

/// pressure_tensor and stress_strain.
std::unique_ptr<Probe> make_stress_probe(const ObservableConfig& settings, Replica replica);
std::unique_ptr<Probe> make_structure_counts(const ObservableConfig& settings, Replica replica);
std::unique_ptr<Probe> make_chain_size(const ObservableConfig& settings, Replica replica);
std::unique_ptr<Probe> make_density(const ObservableConfig& settings, Replica replica);
std::unique_ptr<Probe> make_rdf(const ObservableConfig& settings, Replica replica);
std::unique_ptr<Probe> make_structure_factor(const ObservableConfig& settings, Replica replica);
std::unique_ptr<Probe> make_profile(const ObservableConfig& settings, Replica replica);
/// msd, self_scattering and velocity_autocorrelation.
std::unique_ptr<Probe> make_time_correlation(const ObservableConfig& settings, Replica replica);

}  // namespace mote
