// CMake compiles these operations for both back ends. See kernels/core/launch.hpp.
#include "kernels/electrostatics/mesh.hpp"
#include "kernels/electrostatics/near_charges.hpp"
#include "kernels/electrostatics/sampling.hpp"
#include "kernels/electrostatics/triad_forces.hpp"

namespace mote {

MOTE_FOR_EACH_REAL(heavy, PackCharges)
MOTE_FOR_EACH_REAL(heavy, CorrectCharges)
MOTE_FOR_EACH_REAL(heavy, CorrectDispersion)
MOTE_FOR_EACH_REAL(heavy, SumAllCharges)
MOTE_FOR_EACH(heavy, SampleEwald)
MOTE_FOR_EACH(heavy, PickSample)
MOTE_FOR_EACH(heavy, AddShares)
MOTE_FOR_EACH_REAL(heavy, AddTriadForces)
MOTE_FOR_EACH_REAL(heavy, ReadMesh)
MOTE_FOR_EACH_REAL(heavy, SolveModes)
MOTE_FOR_EACH_REAL(heavy, AddMeshForces)
MOTE_REDUCE_REAL(SolveModes)

}  // namespace mote
