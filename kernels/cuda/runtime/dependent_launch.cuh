// From Hopper on, programmatic dependent launch lets a kernel start while the one before it is still ending.
#pragma once

#include "kernels/core/control.hpp"

namespace mote::gpu {

/// Waits for all earlier launches, and lets the next one start. A multiprocessor
/// divides its memory between the cache and shared memory only while it is idle. So a kernel with much shared
/// memory must end first if those that follow need the cache.
template <bool LetsNextStart = true>
__device__ __forceinline__ void wait_until_due() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  if constexpr (LetsNextStart) asm volatile("griddepcontrol.launch_dependents;");
#endif
}

template <bool LetsNextStart = true>
__device__ __forceinline__ bool is_aborted_once_due(AbortFlag abort_flag) {
  wait_until_due<LetsNextStart>();
  return abort_flag.is_set();
}

/// Reads the abort flag with no wait, as the launches before the last one have left it or as that one has.
__device__ __forceinline__ bool may_be_aborted(AbortFlag abort_flag) {
  return abort_flag.control != nullptr &&
         *static_cast<volatile int32_t*>(&abort_flag.control->halt_index) < abort_flag.launch_index;
}

}  // namespace mote::gpu
