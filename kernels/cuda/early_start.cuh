// From Hopper on, a kernel can take its place on the card while the one before it is still ending.
#pragma once

#include "kernels/core/control.hpp"

namespace mote::gpu {

/// Waits for all earlier launches, lets the next one take its place, and then reads the gate.
__device__ __forceinline__ bool closed_when_due(Gate gate) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
  return gate.closed();
}

}  // namespace mote::gpu
