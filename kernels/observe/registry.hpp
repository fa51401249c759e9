// The observables' operations. Listing one here compiles it for both the CPU and the GPU.
#pragma once

#include <variant>

#include "kernels/observe/chains.hpp"
#include "kernels/observe/common_neighbors.hpp"
#include "kernels/observe/histograms.hpp"
#include "kernels/observe/momenta.hpp"
#include "kernels/observe/orbit_energies.hpp"
#include "kernels/observe/slabs.hpp"
#include "kernels/observe/stress.hpp"
#include "kernels/observe/tracks.hpp"
#include "kernels/observe/waves.hpp"

namespace mote {

struct NarrowToFloat {
  std::span<const double> from;
  std::span<float> to;

  MOTE_HOST_DEVICE void operator()(int32_t i) const { to[i] = static_cast<float>(from[i]); }
};

struct ObserveOp : std::variant<NarrowToFloat, StoreStress, KeySearchSites, GatherSearchSites, ClassifySites,
                                CountPairs, FoldCounts, SumSlabs, SumClusterSlabs<Water>,
                                SumClusterSlabs<Star>, FoldSums, GatherPhases, SumWaves, FoldWaves,
                                StoreTracks, AverageTracks, GatherBeads, JoinChains, StoreInvariants> {
  using variant::variant;
};

struct ObserveReduction
    : std::variant<FindBounds, SumMomentumFlux, SumCrowding, CountStructures, WeighTracks, CompareTracks,
                   SumChainSizes, SumSpins, SumExternalOrbits, CompareInvariants> {
  using variant::variant;
};

}  // namespace mote
