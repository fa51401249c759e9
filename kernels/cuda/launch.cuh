// What the CUDA back end's files share.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <string>

#include "kernels/core/buffer.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/cuda/limits.cuh"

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
  Buffer<std::byte>* scratch;  ///< Free again once the call that reserved it has queued its launches.
};

struct LaunchShape {
  dim3 blocks;
  int threads;
  size_t shared_bytes = 0;
  bool may_start_early = false;  ///< The kernel touches no memory before it calls closed_when_due().
};

template <class... Parameters, class... Arguments>
void launch(const Queue& queue, const char* action, void (*kernel)(Parameters...), LaunchShape shape,
            const Arguments&... arguments) {
  if (shape.shared_bytes > queue.shared_bytes) check(cudaErrorLaunchOutOfResources, action);
  // Up to 48 KiB need no leave, less what the kernel declares itself.
  if (shape.shared_bytes > 32 << 10) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(shape.shared_bytes)),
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

/// Of the current GPU.
cudaDeviceProp properties();
/// Whether this build holds code that the current GPU can run.
cudaError_t check_kernel_image();
/// What that code was compiled for, which may be older than the card.
int compiled_architecture();

void for_each(const Queue& queue, Gate gate, int32_t count, const ElementOp& op);
void apply_force(const Queue& queue, Gate gate, int32_t count, const ForceOp& op);
void apply_step(const Queue& queue, Gate gate, int32_t count, const StepOp& op);
void apply_to_clusters(const Queue& queue, Gate gate, int32_t count, const ClusterOp& op);
void apply_to_charges(const Queue& queue, Gate gate, int32_t count, const ChargeOp& op);
void sum_modes(const Queue& queue, Gate gate, int32_t length, const ModeSum& op, std::span<Totals> results);
/// The transform runs on whichever stream `queue` has at the time.
std::unique_ptr<Transform> plan_transform(Device& device, const Queue& queue, const TransformJob& job);
void reduce(const Queue& queue, Gate gate, int32_t length, const ReduceOp& op, std::span<Totals> results);
void sort(const Queue& queue, const SortJob& job);
void exclusive_scan(const Queue& queue, std::span<uint32_t> values);
void build_lists(const Queue& queue, Gate gate, const ListBuild& build);
void build_dense_lists(const Queue& queue, Gate gate, const ListBuild& build);
void pair_forces(const Queue& queue, Gate gate, const AnyPairPass& pass);
void direct_gravity(const Queue& queue, Gate gate, const AnyGravityPass& pass);
void answer_gravity_query(const Queue& queue, Gate gate, const GravityQuery& query);
void run_fmm(const Queue& queue, Gate gate, int32_t count, const FmmOp& op);
void advance_orbits(const Queue& queue, const OrbitPass& pass);
void observe(const Queue& queue, int32_t count, const ObserveOp& op);
void observe_totals(const Queue& queue, int32_t count, const ObserveReduction& op, std::span<Totals> result);

}  // namespace mote::gpu
