#pragma once

#include "kernels/core/lane_team.hpp"
#include "kernels/ensembles/coupling.hpp"

namespace mote {

/// A small system in a fixed box takes longer to start three launches than to run them. This one sums
/// m v^2, advances the thermostat and moves the particles. Each of a replica's teams does the first two for
/// itself.
template <class Real>
struct RescaleAndStep {
  static constexpr int32_t most_particles = 12'000;

  const Real* motion;
  CoupleReplicas<BoxMotion::none> couple;
  CoupledStep<Real> step;
  int32_t teams_per_replica;
  int32_t* readers;  ///< For each replica, how many teams have read its state. The last writes the new one.

  MOTE_HOST_DEVICE double summed_motion(const BlockTeam& team, int32_t replica) const {
    const int32_t count = step.plain.particles.per_replica;
    const Real* const own = motion + static_cast<size_t>(replica) * count;
    constexpr int together = 32;
    double sum = 0;
    for (int32_t first = team.first(); first < count; first += together * BlockTeam::size) {
      // All loads come before any sum, so that they are in flight together.
      std::array<Real, together> values{};
      MOTE_UNROLL
      for (int k = 0; k < together; ++k) {
        if (first + k * BlockTeam::size < count) values[k] = own[first + k * BlockTeam::size];
      }
      MOTE_UNROLL
      for (int k = 0; k < together; k += 2)
        sum += static_cast<double>(values[k]) + static_cast<double>(values[k + 1]);
    }
    return team.sum(sum);
  }

  MOTE_HOST_DEVICE void operator()(int32_t thread) const {
    const BlockTeam team(thread);
    const int32_t replica = team.index / teams_per_replica;
    const Couple own = couple.of(replica);
    CouplingState state = own.states[replica];
    state.motion = UpperTriangular::identity() * (summed_motion(team, replica) / 3 * own.rules.mv2_to_energy);
    VelocityMaps maps;
    own.advance(state, maps, replica);
    const int32_t count = step.plain.particles.per_replica;
    for (int32_t k = team.index % teams_per_replica * BlockTeam::size + team.first(); k < count;
         k += teams_per_replica * BlockTeam::size)
      step.apply(replica * count + k, replica, maps);
    // Every member had read the state before the team's sum.
    if (!team.leads() || atomic_fetch_add(readers[replica], 1) + 1 < teams_per_replica) return;
    readers[replica] = 0;
    own.states[replica] = state;
  }
};

}  // namespace mote
