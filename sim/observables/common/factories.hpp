// The kinds of Observable. The settings and the engine must outlive each.
#pragma once

#include "sim/observables/common/observable.hpp"

namespace mote {

/// pressure_tensor and stress_strain.
std::unique_ptr<Observable> make_stress(const ObservableConfig& settings, Replica replica);
std::unique_ptr<Observable> make_structure_counts(const ObservableConfig& settings, Replica replica);
std::unique_ptr<Observable> make_chain_size(const ObservableConfig& settings, Replica replica);
std::unique_ptr<Observable> make_density(const ObservableConfig& settings, Replica replica);
std::unique_ptr<Observable> make_rdf(const ObservableConfig& settings, Replica replica);
std::unique_ptr<Observable> make_structure_factor(const ObservableConfig& settings, Replica replica);
std::unique_ptr<Observable> make_profile(const ObservableConfig& settings, Replica replica);
/// msd, self_scattering and velocity_autocorrelation.
std::unique_ptr<Observable> make_time_correlation(const ObservableConfig& settings, Replica replica);

}  // namespace mote
