// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/triad_lists/triad_order.hpp"

namespace mote {

MOTE_FOR_EACH_REAL(heavy, PackTriads)
MOTE_FOR_EACH(heavy, BinTriads)
MOTE_FOR_EACH_REAL(heavy, OrderTriads)

}  // namespace mote
