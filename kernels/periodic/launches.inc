// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/periodic/sampling.hpp"
#include "kernels/periodic/tree_passes.hpp"

namespace mote {

MOTE_FOR_EACH(least, ReadMesh<float, uint64_t>)
MOTE_FOR_EACH(least, periodic::MakeKeys)
MOTE_FOR_EACH(least, periodic::ListSoftenings)
MOTE_FOR_EACH_REAL(light, periodic::ConnectCells)
MOTE_FOR_EACH_REAL(heavy, periodic::SummarizeCells)
MOTE_FOR_EACH_REAL(heavy, periodic::PlanGroups)
MOTE_FOR_EACH_REAL(least, periodic::StoreAccelerations)
MOTE_REDUCE_REAL(periodic::BodyEnergies)
MOTE_FOR_EACH_REAL(light, periodic::PickFields)
MOTE_FOR_EACH(most, periodic::SumSampleNearby)

}  // namespace mote
