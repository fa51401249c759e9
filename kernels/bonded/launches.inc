// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/bonded/bonded_forces.hpp"
#include "kernels/bonded/cmap.hpp"
#include "kernels/bonded/virtual_sites.hpp"

namespace mote {

MOTE_BONDED(BondForces)
MOTE_BONDED(OneFourForces)
MOTE_BONDED(AngleForces)
MOTE_BONDED(TorsionForces)
MOTE_BONDED(CmapForces)
MOTE_FOR_EACH_REAL(heavy, PlaceSites)
MOTE_FOR_EACH_REAL(heavy, SpreadSiteForces)
MOTE_FOR_EACH_REAL(least, ClearSiteForces)

}  // namespace mote
