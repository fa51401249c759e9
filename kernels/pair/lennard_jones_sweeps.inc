// Each back end compiles these passes. See kernels/core/launch.hpp.
#include "kernels/pair/lennard_jones.hpp"
#include "kernels/pair/near_lists.hpp"

namespace mote {
MOTE_SWEEP_REAL(LennardJonesPass)
MOTE_SWEEP_REAL(NearPass)
}  // namespace mote
