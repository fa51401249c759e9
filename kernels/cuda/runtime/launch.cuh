// The CUDA back end's files share these declarations.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <string>

#include "kernels/core/buffer.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/cuda/runtime/limits.cuh"

namespace mote::gpu {

inline void check(cudaError_t status, const char* action) {
  if (status != cudaSuccess) {
    throw RunError(std::string("the GPU failed while ") + action + ": " + cudaGetErrorString(status));
  }
}

struct Queue {
  cudaStream_t stream;
  int multiprocessors;
  int architecture;
  size_t shared_bytes;  ///< The most that one block may have.
  bool launches_early;
  Buffer<std::byte>* scratch;   ///< Free again once the call that reserved it has queued its launches.
  bool has_overlapped = false;  ///< Kernels have run side by side, and will again.
};

struct LaunchShape {
  dim3 blocks;
  int threads;
  size_t shared_bytes = 0;
  bool may_start_early = false;  ///< Until wait_until_due(), it reads nothing that the launch before writes.
  bool is_for_overlap = false;   ///< Its shared memory is to fit beside that of other kernels.
};

template <class... Parameters, class... Arguments>
void launch(const Queue& queue, const char* action, void (*kernel)(Parameters...), LaunchShape shape,
            const Arguments&... arguments) {
  if (shape.shared_bytes > queue.shared_bytes) check(cudaErrorLaunchOutOfResources, action);
  // A kernel must opt in to more than 48 KiB of shared memory, its static arrays included.
  if (shape.shared_bytes > 32 << 10) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(shape.shared_bytes)),
          action);
  }
  // Kernels share a multiprocessor only if they divide its memory alike between the cache and shared memory.
  if (queue.has_overlapped && (shape.shared_bytes == 0 || shape.is_for_overlap)) {
    constexpr int percent_shared = 40;
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, percent_shared),
          action);
  }
  cudaLaunchAttribute early{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{shape.blocks,
                                  dim3(shape.threads),
                                  shape.shared_bytes,
                                  queue.stream,
                                  &early,
                                  shape.may_start_early && queue.launches_early ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, kernel, arguments...), action);
}

/// Returns the properties of the current GPU.
cudaDeviceProp properties();
/// Returns the architecture that this code was compiled for, which may be older than the card.
int compiled_architecture();

/// The transform runs on whichever stream `queue` has at the time.
std::unique_ptr<Transform> plan_transform(Device& device, const Queue& queue, const TransformJob& job);
LinkOffer offer_link(bool leads);
/// The links likewise use whichever stream `queue` has.
std::unique_ptr<GpuLinks> link(const Queue& queue, const LinkRequest& request);
void sort(const Queue& queue, const SortJob& job);
void exclusive_scan(const Queue& queue, std::span<uint32_t> values);
void build_lists(const Queue& queue, AbortFlag abort_flag, const ListBuild& build);
void build_dense_lists(const Queue& queue, AbortFlag abort_flag, const ListBuild& build);
void direct_gravity(const Queue& queue, AbortFlag abort_flag, const AnyGravityPass& pass);
void one_sided_sum(const Queue& queue, AbortFlag abort_flag, const OneSidedSum& query);
void run_fmm(const Queue& queue, AbortFlag abort_flag, int32_t count, const FmmOp& op);
void advance_orbits(const Queue& queue, const OrbitPass& pass);

}  // namespace mote::gpu
