// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/neighbors/binning.hpp"
#include "kernels/neighbors/special_pairs.hpp"
#include "kernels/neighbors/tiling.hpp"

namespace mote {

MOTE_FOR_EACH(least, WrapAndKey)
MOTE_FOR_EACH(least, Permute)
MOTE_FOR_EACH(least, MarkFresh)
MOTE_FOR_EACH_REAL(least, RepackPositions)
MOTE_FOR_EACH(least, MarkTileStarts)
MOTE_FOR_EACH(least, NumberTiles)
MOTE_FOR_EACH(least, FindHaloCells)
MOTE_FOR_EACH(least, SizeTileLists)
MOTE_FOR_EACH(least, CheckTileCapacity)
MOTE_FOR_EACH(least, RecountImages)
MOTE_FOR_EACH(least, SeparateSpecialPairs)

}  // namespace mote
