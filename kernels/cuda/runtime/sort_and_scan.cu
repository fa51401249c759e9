// This is the only file that includes CUB, which is slow to compile.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "kernels/cuda/runtime/launch.cuh"

namespace mote::gpu {
namespace {

/// CUB is called twice: once to ask how much scratch space it needs.
template <class Call>
void with_scratch(const Queue& queue, const char* action, Call call) {
  size_t bytes = 0;
  check(call(nullptr, bytes), action);
  queue.scratch->reserve(bytes);
  check(call(queue.scratch->data(), bytes), action);
}

}  // namespace

void sort(const Queue& queue, const SortJob& job) {
  if (job.keys.empty()) return;
  with_scratch(queue, "sorting", [&](void* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, job.keys.data(), job.sorted_keys.data(),
                                           job.values.data(), job.sorted_values.data(),
                                           static_cast<int>(job.keys.size()), 0, job.key_bits, queue.stream);
  });
}

void exclusive_scan(const Queue& queue, std::span<uint32_t> values) {
  with_scratch(queue, "scanning", [&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, values.data(), values.data(),
                                         static_cast<int>(values.size()), queue.stream);
  });
}

}  // namespace mote::gpu
