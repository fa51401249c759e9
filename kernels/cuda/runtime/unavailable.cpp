// Stands in for the CUDA back end in a build without the toolkit.
#include "kernels/core/device.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/core/shared_gpu.hpp"

namespace mote {

void select_gpu(int /*turn*/) {}

int current_gpu() { return 0; }

void wait_for_whole_gpu() {}

void copy_from_gpu(void* /*target*/, const void* /*source*/, size_t /*bytes*/) {}

GpuStatus probe_gpu() { return {GpuStatus::State::absent, "this mote was built without CUDA"}; }

std::unique_ptr<Device> make_gpu_device() { throw RunError("cannot use a GPU: " + probe_gpu().detail); }

std::string gpu_support() { return "none"; }

}  // namespace mote
