// Each back end compiles these passes. See kernels/core/launch.hpp.
#include "kernels/electrostatics/charged_pass.hpp"

namespace mote {
MOTE_SWEEP(ChargedPass<float, VdwEnding::any_switch>)
MOTE_SWEEP(ChargedPass<double, VdwEnding::any_switch>)
}  // namespace mote
