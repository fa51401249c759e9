#include <filesystem>

#include "kernels/core/shared_gpu.hpp"
#include "kernels/cuda/runtime/launch.cuh"

namespace mote {
namespace {

/// This kernel's attributes stand for those of every kernel in this build.
__global__ void empty_kernel() {}

bool has_gpu_device_file() {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/dev", ignored)) {
    const std::string name = entry.path().filename().string();
    if (name.size() > 6 && name.starts_with("nvidia") && name[6] >= '0' && name[6] <= '9') return true;
  }
  return false;
}

}  // namespace

cudaDeviceProp gpu::properties() {
  cudaDeviceProp result{};
  int index = 0;
  check(cudaGetDevice(&index), "describing itself");
  check(cudaGetDeviceProperties(&result, index), "describing itself");
  return result;
}

int gpu::compiled_architecture() {
  cudaFuncAttributes attributes;
  check(cudaFuncGetAttributes(&attributes, empty_kernel), "starting");
  return attributes.ptxVersion;
}

void select_gpu(int turn) {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess && count > 1)
    gpu::check(cudaSetDevice(turn % count), "starting");
}

int current_gpu() {
  int number = 0;
  gpu::check(cudaGetDevice(&number), "asking for the GPU's number");
  return number;
}

void copy_from_gpu(void* target, const void* source, size_t bytes) {
  gpu::check(cudaMemcpy(target, source, bytes, cudaMemcpyDeviceToHost), "copying an array");
}

GpuStatus probe_gpu() {
  using State = GpuStatus::State;
  int count = 0;
  const cudaError_t found = cudaGetDeviceCount(&count);
  if (found == cudaErrorNoDevice) return {State::absent, "no GPU is visible"};
  if (found != cudaSuccess) {
    // A login node may have a driver, even a stale one, but no card.
    if (!has_gpu_device_file()) return {State::absent, "no NVIDIA GPU was found"};
    return {State::unusable, cudaGetErrorString(found)};
  }
  const cudaDeviceProp card = gpu::properties();
  const std::string description = std::string(card.name) + ", compute capability " +
                                  std::to_string(card.major) + "." + std::to_string(card.minor) + ", " +
                                  std::to_string(card.totalGlobalMem >> 20) + " MiB";
  // This fails unless the build holds code that the card can run.
  cudaFuncAttributes attributes;
  if (const cudaError_t status = cudaFuncGetAttributes(&attributes, empty_kernel); status != cudaSuccess) {
    return {State::unusable,
            description + ": " + cudaGetErrorString(status) + " (this build has " + gpu_support() + ")"};
  }
  return {State::ready, description};
}

std::string gpu_support() {
  return "CUDA " + std::to_string(CUDART_VERSION / 1000) + "." + std::to_string(CUDART_VERSION % 1000 / 10) +
         ", architectures " MOTE_CUDA_ARCHITECTURES;
}

}  // namespace mote
