// What it takes to share a GPU's arrays with another library in this process.
#pragma once

#include <cstddef>

namespace mote {

/// Returns CUDA's number for the GPU that this thread uses.
int current_gpu();
/// Waits for all work on it, that of other libraries too.
void wait_for_whole_gpu();
/// Copies finished values to the host without any Device, which another thread may be using.
void copy_from_gpu(void* target, const void* source, size_t bytes);

}  // namespace mote
