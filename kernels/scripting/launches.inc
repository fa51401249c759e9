// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/scripting/exchange.hpp"

namespace mote {

MOTE_FOR_EACH(least, ExportVectors)
MOTE_FOR_EACH_REAL(least, ImportMotion)
MOTE_FOR_EACH(least, CountNearPairs)
MOTE_FOR_EACH_REAL(least, ExportPairs)
MOTE_FOR_EACH_REAL(least, ImportGradients)
MOTE_FOR_EACH_REAL(least, ImportForces)

}  // namespace mote
