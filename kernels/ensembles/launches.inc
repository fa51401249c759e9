// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/ensembles/coupling.hpp"
#include "kernels/ensembles/fire.hpp"
#include "kernels/ensembles/half_step.hpp"
#include "kernels/ensembles/leapfrog_chains.hpp"
#include "kernels/ensembles/rescale_and_step.hpp"
#include "kernels/ensembles/stage_operations.hpp"
#include "kernels/ensembles/step_sums.hpp"

namespace mote {

MOTE_FOR_EACH(least, AddCorrections)
MOTE_FOR_EACH(light, CoupleReplicas<BoxMotion::none>)
MOTE_FOR_EACH(light, CoupleReplicas<BoxMotion::driven>)
MOTE_FOR_EACH(light, CoupleReplicas<BoxMotion::rescaled>)
MOTE_FOR_EACH_REAL(light, CoupledStep)
MOTE_FOR_EACH_REAL(in_lane_teams, RescaleAndStep)
MOTE_FOR_EACH(light, AdvanceChains)
MOTE_FOR_EACH_REAL(in_lane_teams, SumAndAdvanceChains)
MOTE_FOR_EACH_REAL(light, StoreMotionStress)
MOTE_FOR_EACH_REAL(light, StoreDrivenStress)
MOTE_FOR_EACH(light, SetDrivenVelocities)
MOTE_FOR_EACH(light, ThermalizeAll)
MOTE_FOR_EACH(light, KeepShapes)
MOTE_FOR_EACH(light, TestFireConvergence)
MOTE_FOR_EACH(light, AdaptFire)
MOTE_FOR_EACH_REAL(light, MoveFire)
MOTE_REDUCE(SumCorrections)
MOTE_REDUCE_REAL(SumArrays)
MOTE_REDUCE(SumDescent)
MOTE_REDUCE(FindLargestForce)
MOTE_FOR_EACH(light, Recoil)
MOTE_REDUCE(FindFastest)
MOTE_FOR_EACH(light, StrainParticles)
MOTE_FOR_EACH(light, StrainBoxes)

}  // namespace mote
