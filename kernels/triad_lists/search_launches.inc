// Each back end has its own loop for this. See kernels/core/launch.hpp.
#include "kernels/triad_lists/triad_search.hpp"

namespace mote {

MOTE_FOR_EACH(heavy, SearchTriads)

}  // namespace mote
