// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/learned/nep/nep_angular.hpp"
#include "kernels/learned/nep/nep_network.hpp"
#include "kernels/learned/nep/nep_radial.hpp"

namespace mote {

MOTE_FOR_EACH_REAL(most, DescribeRadial)
MOTE_FOR_EACH_REAL(most, GatherNepForces)
MOTE_FOR_EACH_REAL(most, GatherNepHeatShares)
MOTE_FOR_EACH_REAL(light, ContractRadial)
MOTE_FOR_EACH(most, DescribeAngular<float, 4>)
MOTE_FOR_EACH(most, DescribeAngular<double, 4>)
MOTE_FOR_EACH(most, DescribeAngular<float, 8>)
MOTE_FOR_EACH(most, DescribeAngular<double, 8>)
MOTE_FOR_EACH(most, DifferentiateAngular<float, 4>)
MOTE_FOR_EACH(most, DifferentiateAngular<double, 4>)
MOTE_FOR_EACH(most, DifferentiateAngular<float, 8>)
MOTE_FOR_EACH(most, DifferentiateAngular<double, 8>)
MOTE_FOR_EACH(most, EvaluateNetwork<float, 9>)
MOTE_FOR_EACH(most, EvaluateNetwork<double, 9>)
MOTE_FOR_EACH(most, EvaluateNetwork<float, 17>)
MOTE_FOR_EACH(most, EvaluateNetwork<double, 17>)
MOTE_FOR_EACH(most, EvaluateNetwork<float, 55>)
MOTE_FOR_EACH(most, EvaluateNetwork<double, 55>)

}  // namespace mote
