// Each back end compiles these passes. See kernels/core/launch.hpp.
#include "kernels/pair/any_potential.hpp"

namespace mote {
MOTE_SWEEP_REAL(AnyPotentialPass)
}  // namespace mote
