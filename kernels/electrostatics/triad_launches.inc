// Each back end has its own loops for these, in a file for each precision. See kernels/core/launch.hpp.
#include "kernels/electrostatics/triad_pairs.hpp"

namespace mote {

MOTE_FOR_EACH_REAL(heavy, TriadPairs)

}  // namespace mote
