// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/pair/dpd_friction.hpp"
#include "kernels/pair/near_lists.hpp"

namespace mote {

MOTE_FOR_EACH_REAL(heavy, LabelPositions)
MOTE_FOR_EACH_REAL(heavy, ApplyDpdFriction)

}  // namespace mote
