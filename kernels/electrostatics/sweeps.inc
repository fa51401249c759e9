// Each back end compiles these passes. See kernels/core/launch.hpp.
#include "kernels/electrostatics/charged_pass.hpp"

namespace mote {
MOTE_SWEEP(ChargedPass<float, VdwEnding::energy_switch>)
MOTE_SWEEP(ChargedPass<float, VdwEnding::cut>)
MOTE_SWEEP(ChargedPass<double, VdwEnding::energy_switch>)
}  // namespace mote
