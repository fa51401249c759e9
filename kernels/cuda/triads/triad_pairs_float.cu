#include "kernels/cuda/triads/triad_pairs.cuh"

namespace mote {

template <>
void gpu::for_each(const Queue& queue, AbortFlag abort_flag, int32_t count, const TriadPairs<float>& op) {
  launch_triad_pairs(queue, abort_flag, count, op);
}

}  // namespace mote
