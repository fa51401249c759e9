// Each back end compiles these passes. See kernels/core/launch.hpp.
#include "kernels/electrostatics/charged_pass.hpp"

namespace mote {
MOTE_SWEEP(ChargedPass<float, ChargedLoop::plain>)
MOTE_SWEEP(ChargedPass<float, ChargedLoop::brief>)
MOTE_SWEEP(ChargedPass<double, ChargedLoop::plain>)
}  // namespace mote
