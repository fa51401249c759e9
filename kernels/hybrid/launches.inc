// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/hybrid/disc_search.hpp"
#include "kernels/hybrid/launched_step.hpp"
#include "kernels/hybrid/team_step.hpp"

namespace mote {

MOTE_FOR_EACH(in_lane_teams, StepSmallSystems<false>)
MOTE_FOR_EACH(in_lane_teams, StepSmallSystems<true>)
MOTE_FOR_EACH(in_lane_teams, StartSmallSystems)
MOTE_FOR_EACH(heavy, StepMassless<false>)
MOTE_FOR_EACH(heavy, StepMassless<true>)
MOTE_FOR_EACH(in_lane_teams, StepMasslessInGroups<false>)
MOTE_FOR_EACH(in_lane_teams, StepMasslessInGroups<true>)
MOTE_FOR_EACH(least, KickStarByAddedForces)
MOTE_FOR_EACH(heavy, OpenHybridStep)
MOTE_FOR_EACH(heavy, MeetSources)
MOTE_FOR_EACH(light, FillDiscCells)
MOTE_FOR_EACH(heavy, SearchDiscCells)
MOTE_FOR_EACH(least, ListGroups)
MOTE_FOR_EACH(in_lane_teams, DriftStarGroup)
MOTE_FOR_EACH(heavy, DriftAlone)
MOTE_FOR_EACH(in_lane_teams, DriftGroups)
MOTE_FOR_EACH(light, LandBodies)
MOTE_FOR_EACH(in_lane_teams, SumPullOfSmall)
MOTE_FOR_EACH(heavy, CloseHybridStep)
MOTE_FOR_EACH(in_lane_teams, FinishHybridStep)
MOTE_FOR_EACH(least, PresentHybrid)
MOTE_REDUCE(KickByAddedForces)
MOTE_REDUCE(SumStepBodies)

}  // namespace mote
