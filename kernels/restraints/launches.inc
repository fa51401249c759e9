// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/restraints/center_restraints.hpp"

namespace mote {

MOTE_FOR_EACH_REAL(heavy, ApplyPositionRestraints)
MOTE_FOR_EACH_REAL(heavy, ApplyCenterRestraint)
MOTE_REDUCE(SumCenter)

}  // namespace mote
