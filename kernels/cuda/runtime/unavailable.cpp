// Stands in for the CUDA back end in a build without the toolkit.
#include "kernels/core/device.hpp"
#include "kernels/core/errors.hpp"

namespace mote {

void select_gpu(int /*turn*/) {}

GpuStatus probe_gpu() { return {GpuStatus::State::absent, "this mote was built without CUDA"}; }

std::unique_ptr<Device> make_gpu_device() { throw RunError("cannot use a GPU: " + probe_gpu().detail); }

std::string gpu_support() { return "none"; }

}  // namespace mote
