// What the host works out for the steppers of kernels/orbits.
#pragma once

#include "kernels/orbits/ias15.hpp"
#include "kernels/orbits/megno.hpp"
#include "kernels/orbits/resolution.hpp"
#include "sim/config/config.hpp"
#include "sim/measure/stage_accuracy.hpp"
#include "sim/model/system.hpp"

namespace mote {

Radau make_radau();
Ias15Settings ias15_settings(const StageConfig& stage);
inline CheckIntervals few_body_energy_checks(const StageConfig& /*stage*/, int32_t /*bodies*/) {
  return {256, 8192};
}

/// The tags in the order of WHFast's Jacobi coordinates: the heaviest body, then the others outward.
std::vector<int32_t> jacobi_order(std::span<const double> masses, const State& state, double constant);
/// `order` gives the tag in each place.
std::vector<JacobiMass> jacobi_masses(const System& system, std::span<const int32_t> order, double constant);
ResolutionRules resolution_rules(const Config& config, const StageConfig& stage, const System& system);
StageAccuracy::Unresolved describe_unresolved(const StopEvent& seen, std::span<const int32_t> order,
                                              const System& system, double constant);

/// A checkpoint that holds no order was in the order of the tags.
void keep_jacobi_order(Archive& archive, std::span<int32_t> order);
void keep_crowding(Archive& archive, Crowding& crowding);

/// Returns the first tangent vector's positions and then its velocities, with the bodies in this order.
std::array<std::vector<double>, 2> first_tangent(const MegnoConfig& config, const System& system,
                                                 std::span<const int32_t> order);
Named<double> megno_values(const MegnoState& state);
void keep_megno(Archive& archive, MegnoState& state);
constexpr std::array tangent_names = {"megno/position", "megno/velocity"};

/// The checkpoint's name for one of the arrays of Orbits::for_each_array().
inline std::string ias15_array_name(int index) {
  constexpr std::array first = {"position", "velocity", "position_lost", "velocity_lost"};
  if (index < 4) return std::string("ias15/") + first.at(index);
  return (index % 2 == 0 ? "ias15/b" : "ias15/extrapolated") + std::to_string(index / 2 - 2);
}

inline void keep_clock(Archive& archive, OrbitClock& clock) {
  archive.keep("ias15/time", clock.time);
  archive.keep("ias15/time_lost", clock.time_lost);
  archive.keep("ias15/dt", clock.dt);
  archive.keep("ias15/step", clock.step);
  archive.keep("ias15/has_forecast", clock.has_forecast);
}

}  // namespace mote
