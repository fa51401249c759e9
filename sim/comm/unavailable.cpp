// Stands in for MPI in a build without it.
#include "kernels/core/errors.hpp"
#include "sim/comm/communicator.hpp"

namespace mote {

std::unique_ptr<Communicator> join_ranks() {
  throw InputError(
      "this mote was built without MPI, so its processes cannot share a run. For processes that each have "
      "their own, set MOTE_MPI=0");
}

std::string mpi_support() { return "none"; }

}  // namespace mote
