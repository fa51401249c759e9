// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/gravity/body_event.hpp"
#include "kernels/gravity/central_forces.hpp"
#include "kernels/gravity/collisions.hpp"
#include "kernels/gravity/friction.hpp"
#include "kernels/gravity/gravity_ops.hpp"
#include "kernels/gravity/gravity_result.hpp"
#include "kernels/gravity/one_sided_sum.hpp"

namespace mote {

MOTE_FOR_EACH(least, KeyBodies)
MOTE_FOR_EACH(least, GatherBodies)
MOTE_FOR_EACH(most, BoundChunks)
MOTE_FOR_EACH(least, BoundGroups)
MOTE_FOR_EACH(most, ScatterGravity)
MOTE_FOR_EACH_REAL(most, ScatterAndStep)
MOTE_FOR_EACH(least, PrepareOneSidedSum)
MOTE_FOR_EACH(least, StoreOneSidedSum)
MOTE_FOR_EACH(least, ApplyExternal)
MOTE_FOR_EACH(light, ApplyFriction)
MOTE_FOR_EACH(least, LoadRelativity)
MOTE_FOR_EACH(heavy, FindNewtonianFields)
MOTE_FOR_EACH(heavy, ApplyRelativity)
MOTE_FOR_EACH(least, ApplyReaction)
MOTE_FOR_EACH(heavy, AddPullOfSmall)
MOTE_FOR_EACH(least, CopyValues)
MOTE_FOR_EACH(least, ReverseVelocities)
MOTE_FOR_EACH(light, FindEncounters)
MOTE_FOR_EACH(least, RememberTrail)
MOTE_FOR_EACH(least, FindContacts)
MOTE_FOR_EACH(least, SumFewBodies)
MOTE_FOR_EACH(least, KeepShare)
MOTE_REDUCE(ApplyCentralForces)
MOTE_REDUCE(SumMassMoment)
MOTE_REDUCE(FindFarthest)

}  // namespace mote
