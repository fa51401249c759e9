#pragma once

#include "kernels/core/replay_cache.hpp"
#include "kernels/hybrid/hybrid_system.hpp"
#include "sim/forces/gravity/paired_sum.hpp"

namespace mote {

/// Queues the hybrid steps of one system that is too large for a team.
class StepLaunches {
 public:
  StepLaunches(Device& device, const HybridSystem& system, double per_mass);

  /// How many steps take about as long as the host should wait.
  int32_t steps_in_a_batch(const HybridSystem& system) const;
  /// Works out the first accelerations.
  void queue_start(const HybridSystem& system);
  /// `on_device` is a copy of the system. Any step may halt those after it.
  void queue_steps(AbortFlag first, int32_t steps, const HybridSystem& system, const HybridSystem* on_device);

 private:
  template <class Team>
  int32_t threads_for(int32_t teams) const {
    return Team::threads_for(teams, device_.info().is_gpu);
  }
  /// Returns how many teams should share a list of at most this many items.
  int32_t teams_for(int32_t items, int32_t per_processor) const;
  ParticleView paired_view() const;

  void queue_added_kicks(AbortFlag abort_flag, const HybridSystem& system, bool closes);
  void queue_search(AbortFlag abort_flag, const HybridSystem& system);
  void queue_close(AbortFlag abort_flag, const HybridSystem& system, bool ends_step);
  void queue_massive(AbortFlag abort_flag, const HybridSystem& system);
  template <bool WithAdded>
  void queue_step(AbortFlag abort_flag, const HybridSystem& system, const HybridSystem* on_device);

  Device& device_;
  double per_mass_;
  std::optional<PairedSum> paired_;
  Buffer<double> paired_arrays_{device_};
  Buffer<int32_t> cells_{device_}, next_in_cell_{device_}, wide_{device_};
  Buffer<int32_t> roots_, waiting_;
  Buffer<Totals> sums_{device_, StepSums::parts};
  ReplayCache<int32_t> replays_{device_};
};

}  // namespace mote
