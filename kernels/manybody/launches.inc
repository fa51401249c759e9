// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/manybody/bond_moments.hpp"
#include "kernels/manybody/tersoff.hpp"
#include "kernels/manybody/three_body.hpp"
#include "kernels/manybody/vashishta.hpp"

#define MOTE_THREE_BODY(Potential)                              \
  MOTE_FOR_EACH(heavy, DifferentiateCenters<Potential, float>)  \
  MOTE_FOR_EACH(heavy, DifferentiateCenters<Potential, double>) \
  MOTE_FOR_EACH(heavy, ShareOutCenters<Potential, float>)       \
  MOTE_FOR_EACH(heavy, ShareOutCenters<Potential, double>)

namespace mote {

MOTE_FOR_EACH_REAL(heavy, SumBondMoments)
MOTE_FOR_EACH(heavy, GatherBondForces<float, false>)
MOTE_FOR_EACH(heavy, GatherBondForces<float, true>)
MOTE_FOR_EACH(heavy, GatherBondForces<double, false>)
MOTE_FOR_EACH(heavy, GatherBondForces<double, true>)
MOTE_FOR_EACH_REAL(heavy, ScatterBondHeatShares)
MOTE_FOR_EACH(heavy, ShareOutCenters<StillingerWeber, float>)
MOTE_FOR_EACH(heavy, ShareOutCenters<StillingerWeber, double>)
MOTE_THREE_BODY(Tersoff)
MOTE_THREE_BODY(TersoffZbl)
MOTE_THREE_BODY(VashishtaTriplet)
MOTE_FOR_EACH_REAL(heavy, GatherGradients)

}  // namespace mote
