// Each back end compiles these passes. See kernels/core/launch.hpp.
#include "kernels/manybody/vashishta.hpp"
#include "kernels/manybody/zbl.hpp"

namespace mote {
MOTE_SWEEP_REAL(VashishtaPass)
MOTE_SWEEP_REAL(ZblPass)
}  // namespace mote
