// What the CUDA back end's files share.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <string>

#include "kernels/core/buffer.hpp"
#include "kernels/core/errors.hpp"

namespace mote::gpu {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xffffffff;

constexpr int max_tile_threads = 384;
/// Shared memory that each thread of the list build needs beside the staged halo.
constexpr int build_bytes_per_thread = 80;

inline void check(cudaError_t status, const char* action) {
  if (status != cudaSuccess) {
    throw RunError(std::string("the GPU failed while ") + action + ": " + cudaGetErrorString(status));
  }
}

struct Queue {
  cudaStream_t stream;
  int multiprocessors;
  Buffer<std::byte>* scratch;  ///< Free again as soon as the next launch starts.
};

struct LaunchShape {
  dim3 blocks;
  int threads;
  size_t shared_bytes = 0;
};

template <class... Parameters, class... Arguments>
void launch(const Queue& queue, const char* action, void (*kernel)(Parameters...), LaunchShape shape,
            const Arguments&... arguments) {
  constexpr size_t default_shared_limit = 48 << 10;
  if (shape.shared_bytes > default_shared_limit) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(shape.shared_bytes)),
          action);
  }
  kernel<<<shape.blocks, shape.threads, shape.shared_bytes, queue.stream>>>(arguments...);
  check(cudaGetLastError(), action);
}

/// Whether this build holds code that the current GPU can run.
cudaError_t check_kernel_image();

void for_each(const Queue& queue, Gate gate, int32_t count, const ElementOp& op);
void reduce(const Queue& queue, Gate gate, int32_t length, const ReduceOp& op, std::span<Totals> results);
void sort(const Queue& queue, const SortJob& job);
void exclusive_scan(const Queue& queue, std::span<uint32_t> values);
void build_lists(const Queue& queue, Gate gate, const ListBuild& build);
void pair_forces(const Queue& queue, Gate gate, const AnyPairPass& pass);
void direct_gravity(const Queue& queue, Gate gate, const AnyGravityPass& pass);
void answer_gravity_query(const Queue& queue, Gate gate, const GravityQuery& query);
void run_fmm(const Queue& queue, Gate gate, int32_t count, const FmmOp& op);
void observe(const Queue& queue, int32_t count, const ObserveOp& op);
void observe_totals(const Queue& queue, int32_t count, const ObserveReduction& op, std::span<Totals> result);

}  // namespace mote::gpu
