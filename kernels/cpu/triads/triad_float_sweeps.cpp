#include "kernels/cpu/triads/triad_pairs.hpp"

namespace mote {

template <>
void cpu::for_each(int threads, int32_t count, const TriadPairs<float>& op) {
  sum_triad_pairs(threads, count, op);
}

}  // namespace mote
