#pragma once

#include "kernels/cuda/early_start.cuh"
#include "kernels/cuda/launch.cuh"

namespace mote::gpu {

template <int Threads, class Op>
__global__ void __launch_bounds__(Threads)
    each_element(Gate gate, int32_t count, const __grid_constant__ Op op) {
  const unsigned i = blockIdx.x * Threads + threadIdx.x;
  if (!closed_when_due(gate) && i < static_cast<unsigned>(count)) op(static_cast<int32_t>(i));
}

template <int Threads, class Op>
void launch_each(const Queue& queue, Gate gate, int32_t count, const Op& op) {
  if (count == 0) return;
  launch(queue, "updating particles", each_element<Threads, Op>,
         {divide_up<unsigned>(count, Threads), Threads, 0, true}, gate, count, op);
}

}  // namespace mote::gpu
