// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/constraints/rigid.hpp"
#include "kernels/observe/cell_list.hpp"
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

MOTE_FOR_EACH(heavy, StoreStress)
MOTE_FOR_EACH(heavy, KeySearchPoints)
MOTE_FOR_EACH(heavy, GatherSearchPoints)
MOTE_FOR_EACH(heavy, ClassifyPoints)
MOTE_FOR_EACH(heavy, CountPairs)
MOTE_FOR_EACH(heavy, FoldCounts)
MOTE_FOR_EACH(heavy, SumSlabs)
MOTE_FOR_EACH(heavy, SumClusterSlabs<Water>)
MOTE_FOR_EACH(heavy, SumClusterSlabs<ShakeCluster>)
MOTE_FOR_EACH(in_teams, SumClusterSlabs<Network>)
MOTE_FOR_EACH(heavy, FoldSums)
MOTE_FOR_EACH(heavy, GatherPhases)
MOTE_FOR_EACH(heavy, SumWaves)
MOTE_FOR_EACH(heavy, FoldWaves)
MOTE_FOR_EACH(heavy, StoreTracks)
MOTE_FOR_EACH(heavy, AverageTracks)
MOTE_FOR_EACH(heavy, GatherBeads)
MOTE_FOR_EACH(heavy, JoinChains)
MOTE_FOR_EACH(heavy, StoreInvariants)
MOTE_REDUCE(SumMomentumFlux)
MOTE_REDUCE(SumForces)
MOTE_REDUCE(SumCrowding)
MOTE_REDUCE(CountStructures)
MOTE_REDUCE(WeighTracks)
MOTE_REDUCE(CompareTracks)
MOTE_REDUCE(SumChainSizes)
MOTE_REDUCE(SumSpins)
MOTE_REDUCE(SumExternalOrbits)
MOTE_REDUCE(CompareInvariants)

}  // namespace mote
