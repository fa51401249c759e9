// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/learned/ace/ace_moments.hpp"
#include "kernels/learned/ace/ace_polynomials.hpp"

namespace mote {

MOTE_FOR_EACH_REAL(most, SumAceMoments)
MOTE_FOR_EACH_REAL(most, DifferentiateAce)
MOTE_FOR_EACH(most, EvaluateAce<float, 4>)
MOTE_FOR_EACH(most, EvaluateAce<double, 4>)
MOTE_FOR_EACH(most, EvaluateAce<float, ace_most_densities>)
MOTE_FOR_EACH(most, EvaluateAce<double, ace_most_densities>)

}  // namespace mote
