// What it takes to share a GPU's arrays with another library in this process.
#pragma once

namespace mote {

/// Returns CUDA's number for the GPU that this thread uses.
int current_gpu();
/// Waits for all work on it, that of other libraries too.
void wait_for_whole_gpu();

}  // namespace mote
