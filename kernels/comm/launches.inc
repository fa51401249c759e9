// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/comm/halo.hpp"

namespace mote {

MOTE_FOR_EACH(least, PackRecords)
MOTE_FOR_EACH(least, UnpackRecords)
MOTE_FOR_EACH(least, AddGhostSums)
MOTE_FOR_EACH(least, ListSources)
MOTE_FOR_EACH(least, CopyFromSources)
MOTE_FOR_EACH(least, CountUp)
MOTE_FOR_EACH(least, KeyByTag)
MOTE_FOR_EACH(least, CountKeysBelow)
MOTE_FOR_EACH(least, FindReaders)
MOTE_FOR_EACH(least, FindMissingPartners)

}  // namespace mote
