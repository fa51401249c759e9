// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/cosmology/comoving_steps.hpp"
#include "kernels/cosmology/friends.hpp"
#include "kernels/cosmology/lagrangian_modes.hpp"
#include "kernels/cosmology/shells.hpp"

namespace mote {

MOTE_FOR_EACH(least, ComovingKick)
MOTE_FOR_EACH(light, DrawModes)
MOTE_FOR_EACH(least, DeriveModes)
MOTE_FOR_EACH(least, AddSquares)
MOTE_FOR_EACH(most, SumShells)
MOTE_FOR_EACH(least, KeyByCell)
MOTE_FOR_EACH(heavy, LinkFriends)
MOTE_FOR_EACH(least, KeyBySet)
MOTE_FOR_EACH(heavy, ListHaloes)

}  // namespace mote
