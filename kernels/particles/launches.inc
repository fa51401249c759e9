// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/particles/columns.hpp"
#include "kernels/particles/reductions.hpp"
#include "kernels/particles/replica_swap.hpp"
#include "kernels/particles/tag_index.hpp"

namespace mote {

MOTE_FOR_EACH(least, ReadColumn)
MOTE_FOR_EACH_REAL(least, AddPerAtom)
MOTE_FOR_EACH(least, FindTags)
MOTE_FOR_EACH(least, SwapReplicas)
MOTE_FOR_EACH(heavy, NarrowToFloat)
MOTE_FOR_EACH(least, CombineTotals<Summed>)
MOTE_FOR_EACH(least, CombineTotals<Largest>)
MOTE_REDUCE(SumMotion)
MOTE_REDUCE_REAL(SumEnergyVirial)
MOTE_REDUCE(FindBounds)

}  // namespace mote
