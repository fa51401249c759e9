// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/integrate/block_steps.hpp"
#include "kernels/integrate/verlet.hpp"

namespace mote {

MOTE_FOR_EACH(least, ResetControl)
MOTE_FOR_EACH_REAL(least, OpenStep)
MOTE_FOR_EACH(least, CloseStep)
MOTE_FOR_EACH(least, DriftAll)
MOTE_FOR_EACH(least, BlockKick)

}  // namespace mote
