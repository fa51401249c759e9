// Compiles the operations of a launches.inc for the GPU.
#pragma once

#include "kernels/cuda/runtime/each_element.cuh"
#include "kernels/cuda/runtime/reduce.cuh"

#define MOTE_FOR_EACH(work, ...)                                                                       \
  template <>                                                                                          \
  void gpu::for_each(const Queue& queue, AbortFlag abort_flag, int32_t count, const __VA_ARGS__& op) { \
    launch_each<work_per_element::work.gpu_block>(queue, abort_flag, count, op);                       \
  }

#define MOTE_REDUCE(...)                                                                            \
  template <>                                                                                       \
  void gpu::reduce(const Queue& queue, AbortFlag abort_flag, int32_t length, const __VA_ARGS__& op, \
                   std::span<Totals> results) {                                                     \
    reduce_segments(queue, abort_flag, length, op, results);                                        \
  }
