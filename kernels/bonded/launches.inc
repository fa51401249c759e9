// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/bonded/bonded_forces.hpp"
#include "kernels/bonded/cmap.hpp"
#include "kernels/bonded/virtual_sites.hpp"

namespace mote {

MOTE_FOR_EACH_REAL(heavy, ApplyBonds)
MOTE_FOR_EACH_REAL(heavy, ApplyAngles)
MOTE_FOR_EACH_REAL(heavy, ApplyTorsions)
MOTE_FOR_EACH_REAL(heavy, ApplyCmaps)
MOTE_FOR_EACH_REAL(heavy, PlaceSites)
MOTE_FOR_EACH_REAL(heavy, SpreadSiteForces)
MOTE_FOR_EACH_REAL(least, ClearSiteForces)

}  // namespace mote
