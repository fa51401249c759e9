// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/manybody/embedding/adp.hpp"
#include "kernels/manybody/embedding/meam.hpp"

namespace mote {

MOTE_FOR_EACH_REAL(most, DifferentiateAdp)
MOTE_FOR_EACH_REAL(most, DifferentiateMeam)
MOTE_FOR_EACH_REAL(least, ClearScatteredForces)
MOTE_FOR_EACH_REAL(heavy, ScatterGradients)
MOTE_FOR_EACH_REAL(light, StoreScatteredForces)
MOTE_FOR_EACH_REAL(heavy, ScatterHeatShares)

}  // namespace mote
