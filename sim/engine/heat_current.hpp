#pragma once

#include "kernels/transport/heat_current.hpp"
#include "sim/engine/engine.hpp"

namespace mote {

/// Gathers the terms' shares of the heat current. The forces must have been evaluated with energies and
/// virials.
class HeatCurrent {
 public:
  /// The engine must keep its terms for as long as this lives.
  explicit HeatCurrent(const Engine& engine);

  /// Returns each replica's current: energy times velocity, summed over its particles.
  std::vector<Vec3d> measure() const;
  /// Queues one step's impulse of the force that drives a current. It comes before the step's closing kick.
  void queue_drive(AbortFlag abort_flag, Vec3d drive, double dt) const;

 private:
  HeatTensors queue_tensors(AbortFlag abort_flag, double kick_duration) const;
  std::span<Totals> sums_of(int32_t type) const;

  const Engine& engine_;
  std::vector<int32_t> types_;  ///< Those that any particle has.
  PerParticle<EnergyVirial<double>> gathered_;
  PerParticle<HeatShares::Tensor> scattered_;
  Buffer<Totals> motion_, sums_;
};

/// Returns what keeps a stage from having a heat current, or an empty string.
std::string obstacle_to_heat_current(const ForcesConfig& forces, const System& system);

}  // namespace mote
