// Each back end compiles these passes. See kernels/core/launch.hpp.
#include "kernels/electrostatics/charged_pass.hpp"

namespace mote {
MOTE_SWEEP(ChargedPass<float, ChargedLoop::switched>)
MOTE_SWEEP(ChargedPass<double, ChargedLoop::switched>)
MOTE_SWEEP(ChargedPass<float, ChargedLoop::any_switch>)
MOTE_SWEEP(ChargedPass<double, ChargedLoop::any_switch>)
}  // namespace mote
