// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/manybody/stillinger_weber.hpp"
#include "kernels/manybody/tersoff.hpp"
#include "kernels/manybody/three_body.hpp"

namespace mote {

MOTE_FOR_EACH(heavy, DifferentiateCenters<StillingerWeber, float>)
MOTE_FOR_EACH(heavy, DifferentiateCenters<StillingerWeber, double>)
MOTE_FOR_EACH(heavy, DifferentiateCenters<Tersoff, float>)
MOTE_FOR_EACH(heavy, DifferentiateCenters<Tersoff, double>)
MOTE_FOR_EACH_REAL(heavy, GatherGradients)
MOTE_FOR_EACH(heavy, ShareOutCenters<StillingerWeber, float>)
MOTE_FOR_EACH(heavy, ShareOutCenters<StillingerWeber, double>)
MOTE_FOR_EACH(heavy, ShareOutCenters<Tersoff, float>)
MOTE_FOR_EACH(heavy, ShareOutCenters<Tersoff, double>)

}  // namespace mote
