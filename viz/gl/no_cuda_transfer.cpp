// Stands in for CUDA in a build without the toolkit, where no columns are ever on a GPU.
#include "kernels/core/errors.hpp"
#include "viz/gl/cuda_transfer.hpp"

namespace mote {

std::unique_ptr<CudaTransfer> make_cuda_transfer(unsigned /*buffer*/) {
  throw RunError("this mote was built without CUDA");
}

}  // namespace mote
