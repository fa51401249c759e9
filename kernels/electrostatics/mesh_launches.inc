// These have loops of their own on each back end. See kernels/core/launch.hpp.
#include "kernels/electrostatics/mesh.hpp"

namespace mote {

MOTE_FOR_EACH_REAL(heavy, SpreadCharges)
MOTE_FOR_EACH_REAL(heavy, GatherPotential)

}  // namespace mote
