// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/constraints/network_operations.hpp"

namespace mote {

MOTE_FOR_EACH(most, StepSmallClusters<float, StepVersion::any>)
MOTE_FOR_EACH(most, StepSmallClusters<double, StepVersion::any>)
MOTE_FOR_EACH(most, StepSmallClusters<float, StepVersion::plain>)
MOTE_FOR_EACH(most, StepSmallClusters<float, StepVersion::plain_with_bath>)
MOTE_FOR_EACH(most, StoreConstrainedStress<Water, float>)
MOTE_FOR_EACH(most, StoreConstrainedStress<ShakeCluster, float>)
MOTE_FOR_EACH(most, StoreConstrainedStress<Water, double>)
MOTE_FOR_EACH(most, StoreConstrainedStress<ShakeCluster, double>)
MOTE_FOR_EACH(most, ConstraintVirial<Water>)
MOTE_FOR_EACH(most, ConstraintVirial<ShakeCluster>)
MOTE_FOR_EACH(most, ProjectRates<Water>)
MOTE_FOR_EACH(most, ProjectRates<ShakeCluster>)
MOTE_FOR_EACH(most, ConstrainedFire<Water, float>)
MOTE_FOR_EACH(most, ConstrainedFire<ShakeCluster, float>)
MOTE_FOR_EACH(most, ConstrainedFire<Water, double>)
MOTE_FOR_EACH(most, ConstrainedFire<ShakeCluster, double>)

MOTE_FOR_EACH(in_teams, ConstrainedStep<Network, float>)
MOTE_FOR_EACH(in_teams, ConstrainedStep<Network, double>)
MOTE_FOR_EACH(in_teams, StoreConstrainedStress<Network, float>)
MOTE_FOR_EACH(in_teams, StoreConstrainedStress<Network, double>)
MOTE_FOR_EACH(in_teams, ConstrainedFire<Network, float>)
MOTE_FOR_EACH(in_teams, ConstrainedFire<Network, double>)
MOTE_FOR_EACH(in_teams, ConstraintVirial<Network>)
MOTE_FOR_EACH(in_teams, ProjectRates<Network>)

}  // namespace mote
