// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/transport/group_baths.hpp"
#include "kernels/transport/heat_current.hpp"

namespace mote {

MOTE_FOR_EACH(least, ClearHeatShares)
MOTE_REDUCE(SumMomentumAndMass)
MOTE_REDUCE(SumHeatCurrent)
MOTE_REDUCE(SumHeatDrive)
MOTE_FOR_EACH(light, ApplyHeatDrive)
MOTE_REDUCE(SumGroupMotion)
MOTE_FOR_EACH(light, AdvanceGroupBaths)
MOTE_FOR_EACH(light, ApplyGroupBaths)

}  // namespace mote
