// This is the only file that includes CUB, which is slow to compile.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "kernels/cuda/runtime/dependent_launch.cuh"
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

constexpr int small_threads = 512;
constexpr int index_bits = 14;
/// Their words fill the shared memory that every card has.
constexpr size_t most_counted_keys = 11 * 1024;

/// Finds each key's place by counting those that come before it, 32 keys to a block. Each pass of a radix
/// sort takes 10 us however few the keys are, and this takes less in all.
__global__ void __launch_bounds__(small_threads) sort_by_counting(const __grid_constant__ SortJob job) {
  __shared__ __align__(16) uint32_t words[most_counted_keys];
  __shared__ int32_t places[warp_size];
  wait_until_due();
  const auto count = static_cast<int32_t>(job.keys.size());
  const int32_t padded = divide_up(count, warp_size) * warp_size;
  constexpr int together = 8;
  for (int32_t first = threadIdx.x; first < padded; first += together * small_threads) {
    uint64_t keys[together];
#pragma unroll
    for (int k = 0; k < together; ++k) keys[k] = job.keys[min(first + k * small_threads, count - 1)];
#pragma unroll
    for (int k = 0; k < together; ++k) {
      const int32_t i = first + k * small_threads;
      if (i < padded) words[i] = i < count ? (keys[k] & ((1U << job.key_bits) - 1)) << index_bits | i : ~0U;
    }
  }
  if (threadIdx.x < warp_size) places[threadIdx.x] = 0;
  const int32_t i = blockIdx.x * warp_size + threadIdx.x % warp_size;
  const int32_t value = job.values[min(i, count - 1)];
  __syncthreads();
  const uint32_t own = words[i];
  int32_t before = 0;
#pragma unroll 4
  for (int32_t four = threadIdx.x / warp_size; four < padded / 4; four += small_threads / warp_size) {
    const uint4 others = reinterpret_cast<const uint4*>(words)[four];
    before += (others.x < own) + (others.y < own) + (others.z < own) + (others.w < own);
  }
  atomicAdd(&places[threadIdx.x % warp_size], before);
  __syncthreads();
  if (threadIdx.x >= warp_size || i >= count) return;
  job.sorted_keys[places[threadIdx.x]] = job.keys[i];
  job.sorted_values[places[threadIdx.x]] = value;
}

constexpr int scanned_per_thread = 9;

/// This is one launch where the scan of any length is two, and it can start early.
__global__ void __launch_bounds__(small_threads) scan_in_one_block(std::span<uint32_t> values) {
  using Load = cub::BlockLoad<uint32_t, small_threads, scanned_per_thread, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Scan = cub::BlockScan<uint32_t, small_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  using Store = cub::BlockStore<uint32_t, small_threads, scanned_per_thread, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  __shared__ Load::TempStorage for_load;
  __shared__ Scan::TempStorage for_scan;
  __shared__ Store::TempStorage for_store;
  wait_until_due();
  uint32_t own[scanned_per_thread];
  Load(for_load).Load(values.data(), own, static_cast<int>(values.size()), 0U);
  Scan(for_scan).ExclusiveSum(own, own);
  Store(for_store).Store(values.data(), own, static_cast<int>(values.size()));
}

}  // namespace

void sort(const Queue& queue, const SortJob& job) {
  if (job.keys.empty()) return;
  if (job.keys.size() <= most_counted_keys && job.key_bits + index_bits <= 32) {
    return launch(queue, "sorting", sort_by_counting,
                  {divide_up<unsigned>(job.keys.size(), warp_size), small_threads, 0, true}, job);
  }
  with_scratch(queue, "sorting", [&](void* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, job.keys.data(), job.sorted_keys.data(),
                                           job.values.data(), job.sorted_values.data(),
                                           static_cast<int>(job.keys.size()), 0, job.key_bits, queue.stream);
  });
}

void exclusive_scan(const Queue& queue, std::span<uint32_t> values) {
  if (values.size() <= small_threads * scanned_per_thread)
    return launch(queue, "scanning", scan_in_one_block, {1, small_threads, 0, true}, values);
  with_scratch(queue, "scanning", [&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, values.data(), values.data(),
                                         static_cast<int>(values.size()), queue.stream);
  });
}

}  // namespace mote::gpu
