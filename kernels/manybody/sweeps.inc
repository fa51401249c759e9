// Each back end compiles these passes. See kernels/core/launch.hpp.
#include "kernels/manybody/eam_passes.hpp"

namespace mote {
MOTE_SWEEP_REAL(EamDensityPass)
MOTE_SWEEP_REAL(EamForcePass)
MOTE_SWEEP_REAL(EamHeatPass)
}  // namespace mote
