// This splitting of the Nose-Hoover equations advances the chain beside the drift, when no velocity changes,
// and scales the velocities beside the kicks. It is reversible and of second order, like that of
// coupling.hpp. But a step's factor is known before its forces, so the pair kernel can apply it.
#pragma once

#include "kernels/ensembles/coupling.hpp"
#include "kernels/ensembles/team_sum.hpp"

namespace mote {

/// Runs over the replicas, and gives each its factor.
struct AdvanceChains {
  const CouplingRules* rules;
  const double* kt;
  CouplingState* states;
  double* factors;
  const Totals* sums = nullptr;  ///< Of m v^2 at the half step. With none, the chains stay as they are.

  MOTE_HOST_DEVICE void operator()(int32_t replica) const {
    if (sums != nullptr) return advance(replica, states[replica].chain, rules[replica], sums[replica][0]);
    set_factor(replica, states[replica].chain, rules[replica].dt);
  }

  MOTE_HOST_DEVICE void advance(int32_t replica, NoseHooverChain chain, const CouplingRules& own,
                                double motion) const {
    MOTE_ROLLED
    for (int half = 0; half < 2; ++half)
      chain.advance<false>(motion * own.mv2_to_energy, kt[replica], own.load, own.dt / 2);
    states[replica].chain = chain;
    set_factor(replica, chain, own.dt);
  }

  MOTE_HOST_DEVICE void set_factor(int32_t replica, const NoseHooverChain& chain, double dt) const {
    factors[replica] = exp_of_small(-dt / 2 * chain.velocity[0]);
  }
};

/// Each team sums one share of a replica's m v^2, and the last to finish adds the shares in order and
/// advances the chain. That takes one launch in place of three.
template <class Real>
struct SumAndAdvanceChains {
  AdvanceChains chains;
  const Real* motion;
  int32_t per_replica;
  double* shares;    ///< One for each team.
  int32_t* arrived;  ///< One for each replica.

  MOTE_HOST_DEVICE void operator()(int32_t thread) const {
    const BlockTeam team(thread);
    const int32_t teams = divide_up(per_replica, int32_t{summed_at_once});
    const int32_t replica = team.index / teams;
    const int32_t first = team.index % teams * summed_at_once;
    // These are read first, so that they have come by the time of the sum.
    const NoseHooverChain chain = chains.states[replica].chain;
    const CouplingRules rules = chains.rules[replica];
    double sum = sum_in_team(team, motion + static_cast<size_t>(replica) * per_replica + first,
                             std::min(per_replica - first, int32_t{summed_at_once}));
    if (teams > 1) {
      if (team.leads()) shares[team.index] = sum;
      if (!team.arrives_last(arrived[replica], teams)) return;
      sum = 0;
      for (int32_t k = team.first(); k < teams; k += BlockTeam::size) sum += shares[replica * teams + k];
      sum = team.sum(sum);
    }
    if (team.leads()) chains.advance(replica, chain, rules, sum);
  }
};

}  // namespace mote
