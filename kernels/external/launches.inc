// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/external/external_forces.hpp"
#include "kernels/external/indenter.hpp"

namespace mote {

MOTE_FOR_EACH_REAL(heavy, ApplyWalls)
MOTE_FOR_EACH_REAL(heavy, ApplyPushes)
MOTE_FOR_EACH_REAL(heavy, ApplyIndenter)

}  // namespace mote
