// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/bonded/bonded_forces.hpp"

namespace mote {

MOTE_FOR_EACH_REAL(heavy, ApplyBonds)
MOTE_FOR_EACH_REAL(heavy, ApplyAngles)
MOTE_FOR_EACH_REAL(heavy, ApplyTorsions)

}  // namespace mote
