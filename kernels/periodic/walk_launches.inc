// This has a loop of its own on each back end. See kernels/core/launch.hpp.
#include "kernels/periodic/tree.hpp"

namespace mote {

MOTE_FOR_EACH_REAL(heavy, periodic::WalkGroups)

}  // namespace mote
