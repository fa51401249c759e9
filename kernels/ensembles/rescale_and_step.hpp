#pragma once

#include "kernels/ensembles/coupling.hpp"
#include "kernels/ensembles/team_sum.hpp"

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

  MOTE_HOST_DEVICE void operator()(int32_t thread) const {
    const BlockTeam team(thread);
    const int32_t replica = team.index / teams_per_replica;
    const Couple own = couple.of(replica);
    CouplingState state = own.states[replica];
    const int32_t count = step.plain.particles.per_replica;
    const double sum = sum_in_team(team, motion + static_cast<size_t>(replica) * count, count);
    state.motion = UpperTriangular::identity() * (sum / 3 * own.rules.mv2_to_energy);
    VelocityMaps maps;
    own.advance(state, maps, replica);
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
