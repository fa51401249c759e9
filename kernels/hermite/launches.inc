// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/hermite/block_step.hpp"

namespace mote {

MOTE_FOR_EACH(least, StartHermite)
MOTE_FOR_EACH(in_lane_teams, PlanHermitePass)
MOTE_FOR_EACH(least, SelectNodes)
MOTE_FOR_EACH(in_lane_teams, FollowMultiples)
MOTE_FOR_EACH(in_lane_teams, StepNodes)
MOTE_FOR_EACH(in_lane_teams, CommitNodes)
MOTE_FOR_EACH(in_lane_teams, RegroupNodes)
MOTE_FOR_EACH(light, PresentHermite)

}  // namespace mote
