#pragma once

#include "kernels/cuda/runtime/dependent_launch.cuh"
#include "kernels/cuda/runtime/launch.cuh"

namespace mote::gpu {

template <int Threads, class Op>
__global__ void __launch_bounds__(Threads)
    each_element(AbortFlag abort_flag, int32_t count, const __grid_constant__ Op op) {
  const unsigned i = blockIdx.x * Threads + threadIdx.x;
  if (!is_aborted_once_due(abort_flag) && i < static_cast<unsigned>(count)) op(static_cast<int32_t>(i));
}

template <int Threads, class Op>
void launch_each(const Queue& queue, AbortFlag abort_flag, int32_t count, const Op& op) {
  if (count == 0) return;
  launch(queue, "updating particles", each_element<Threads, Op>,
         {divide_up<unsigned>(count, Threads), Threads, 0, true}, abort_flag, count, op);
}

}  // namespace mote::gpu
