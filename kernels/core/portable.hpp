// What lets one function compile for both the CPU and the GPU.
#pragma once

#include <atomic>
#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define MOTE_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define MOTE_HOST_DEVICE inline
#endif

namespace mote {

using std::int32_t;
using std::int64_t;
using std::size_t;
using std::uint16_t;
using std::uint32_t;
using std::uint64_t;

/// On the GPU the float versions are single instructions, good to about one unit in the last place.
MOTE_HOST_DEVICE float reciprocal(float x) {
#ifdef __CUDA_ARCH__
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
#else
  return 1 / x;
#endif
}
MOTE_HOST_DEVICE double reciprocal(double x) { return 1 / x; }

MOTE_HOST_DEVICE float reciprocal_sqrt(float x) {
#ifdef __CUDA_ARCH__
  float result;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
#else
  return 1 / std::sqrt(x);
#endif
}
MOTE_HOST_DEVICE double reciprocal_sqrt(double x) {
#ifdef __CUDA_ARCH__
  return rsqrt(x);
#else
  return 1 / std::sqrt(x);
#endif
}

template <class T>
MOTE_HOST_DEVICE T square(T x) {
  return x * x;
}

template <class T>
constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

// Only integer atomics exist here: their results do not depend on the order of arrival.

MOTE_HOST_DEVICE void atomic_add(uint64_t& target, uint64_t value) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long*>(&target), value);
#else
  std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
#endif
}

MOTE_HOST_DEVICE void atomic_or(uint32_t& target, uint32_t bits) {
#ifdef __CUDA_ARCH__
  atomicOr(&target, bits);
#else
  std::atomic_ref(target).fetch_or(bits, std::memory_order_relaxed);
#endif
}

MOTE_HOST_DEVICE void atomic_min(int32_t& target, int32_t value) {
#ifdef __CUDA_ARCH__
  atomicMin(&target, value);
#else
  const std::atomic_ref shared(target);
  for (int32_t seen = shared.load(); value < seen && !shared.compare_exchange_weak(seen, value);) {
  }
#endif
}

MOTE_HOST_DEVICE void atomic_max(int32_t& target, int32_t value) {
#ifdef __CUDA_ARCH__
  atomicMax(&target, value);
#else
  const std::atomic_ref shared(target);
  for (int32_t seen = shared.load(); value > seen && !shared.compare_exchange_weak(seen, value);) {
  }
#endif
}

}  // namespace mote
