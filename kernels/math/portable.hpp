// These definitions let one function compile for both the CPU and the GPU.
#pragma once

#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#ifdef __CUDACC__
#define MOTE_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define MOTE_HOST_DEVICE inline
#endif

/// A GPU calls such a function, since it is long and has several callers. A CPU must inline it, or it would
/// not be compiled for the processor's best instructions.
#ifdef __CUDACC__
#define MOTE_CALLED_ON_GPU __host__ __device__ __noinline__
#else
#define MOTE_CALLED_ON_GPU inline
#endif

/// MOTE_ROLLED keeps a loop rolled. It is for code that one thread runs once, where fetching the instructions
/// takes longer than running them.
#ifdef __CUDA_ARCH__
#define MOTE_ROLLED _Pragma("unroll 1")
#else
#define MOTE_ROLLED
#endif

/// MOTE_UNROLL unrolls a loop of fixed length, so that its arrays can live in registers.
#if defined(__CUDA_ARCH__)
#define MOTE_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define MOTE_UNROLL
#else
#define MOTE_UNROLL _Pragma("GCC unroll 32")
#endif

namespace mote {

using std::int32_t;
using std::int64_t;
using std::size_t;
using std::uint16_t;
using std::uint32_t;
using std::uint64_t;

inline constexpr double half_turn = 3.141592653589793;  ///< Pi, since NVRTC has no <numbers>.

template <class Real>
MOTE_HOST_DEVICE Real not_a_number() {
  return std::numeric_limits<Real>::quiet_NaN();
}

MOTE_HOST_DEVICE double reciprocal(double x) { return 1 / x; }
MOTE_HOST_DEVICE double exponential(double x) { return std::exp(x); }

#ifdef __CUDA_ARCH__
/// On the GPU the float versions are single instructions, good to about one unit in the last place.
MOTE_HOST_DEVICE float reciprocal(float x) {
  float result;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

MOTE_HOST_DEVICE float reciprocal_sqrt(float x) {
  float result;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}
MOTE_HOST_DEVICE double reciprocal_sqrt(double x) { return rsqrt(x); }

/// Beside two units in the last place, its error is that of rounding x once more.
MOTE_HOST_DEVICE float exponential(float x) {
  float result;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x * 1.44269504F));
  return result;
}

/// This is as accurate as reciprocal_sqrt() for a normal number. To save a branch, others may give NaN.
MOTE_HOST_DEVICE double quick_reciprocal_sqrt(double x) {
  double guess;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  const double error = std::fma(-x, guess * guess, 1.0);
  return std::fma(guess * error, std::fma(0.375, error, 0.5), guess);
}

MOTE_HOST_DEVICE int leading_zeros(uint64_t bits) { return __clzll(static_cast<long long>(bits)); }
#else
MOTE_HOST_DEVICE float reciprocal(float x) { return 1 / x; }
MOTE_HOST_DEVICE float exponential(float x) { return std::exp(x); }
MOTE_HOST_DEVICE float reciprocal_sqrt(float x) { return 1 / std::sqrt(x); }
MOTE_HOST_DEVICE double reciprocal_sqrt(double x) { return 1 / std::sqrt(x); }
MOTE_HOST_DEVICE double quick_reciprocal_sqrt(double x) { return 1 / std::sqrt(x); }
MOTE_HOST_DEVICE int leading_zeros(uint64_t bits) { return std::countl_zero(bits); }
#endif

template <class T>
MOTE_HOST_DEVICE T square(T x) {
  return x * x;
}

/// Kahan's summation: `lost` is what rounding has left out of `sum` so far.
template <class T>
MOTE_HOST_DEVICE void add_compensated(T& sum, T& lost, T term) {
  const T wanted = term + lost;
  const T next = sum + wanted;
  lost = wanted - (next - sum);
  sum = next;
}

template <class T>
constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

/// Divides small numbers, for which a float is exact enough and far quicker.
MOTE_HOST_DEVICE int32_t floor_quotient(int32_t value, int32_t divisor) {
  return static_cast<int32_t>(
      std::floor((static_cast<float>(value) + 0.5F) * reciprocal(static_cast<float>(divisor))));
}

// Only integer atomics exist here: their results do not depend on the order of arrival.

#ifdef __CUDA_ARCH__
MOTE_HOST_DEVICE void atomic_add(uint64_t& target, uint64_t value) {
  atomicAdd(reinterpret_cast<unsigned long long*>(&target), value);
}
MOTE_HOST_DEVICE void atomic_add(uint32_t& target, uint32_t value) { atomicAdd(&target, value); }

/// The result does depend on the order of arrival, so it must decide only where something is stored.
MOTE_HOST_DEVICE int32_t atomic_fetch_add(int32_t& target, int32_t value) {
  return atomicAdd(&target, value);
}

/// Sets a word that is still zero, and returns whether it did, which must likewise decide only storage.
MOTE_HOST_DEVICE bool atomic_claim(int32_t& target, int32_t value) {
  return atomicCAS(&target, 0, value) == 0;
}

/// Returns the value that was there, which must likewise decide only storage.
MOTE_HOST_DEVICE int32_t atomic_exchange(int32_t& target, int32_t value) {
  return atomicExch(&target, value);
}

MOTE_HOST_DEVICE int32_t atomic_load(int32_t& target) { return target; }
MOTE_HOST_DEVICE void atomic_or(uint32_t& target, uint32_t bits) { atomicOr(&target, bits); }
MOTE_HOST_DEVICE void atomic_min(int32_t& target, int32_t value) { atomicMin(&target, value); }
MOTE_HOST_DEVICE void atomic_max(int32_t& target, int32_t value) { atomicMax(&target, value); }

/// This is for a target that most threads of a launch share. Each warp then makes one atomic operation.
MOTE_HOST_DEVICE void atomic_max_together(int32_t& target, int32_t value) {
#if __CUDA_ARCH__ >= 800
  const unsigned alike = __match_any_sync(__activemask(), reinterpret_cast<uint64_t>(&target));
  value = __reduce_max_sync(alike, value);
  if (alike >> threadIdx.x % 32 != 1) return;
#endif
  atomicMax(&target, value);
}
#else
MOTE_HOST_DEVICE void atomic_add(uint64_t& target, uint64_t value) {
  std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
}
MOTE_HOST_DEVICE void atomic_add(uint32_t& target, uint32_t value) {
  std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
}

MOTE_HOST_DEVICE int32_t atomic_fetch_add(int32_t& target, int32_t value) {
  return std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
}

MOTE_HOST_DEVICE bool atomic_claim(int32_t& target, int32_t value) {
  int32_t expected = 0;
  return std::atomic_ref(target).compare_exchange_strong(expected, value, std::memory_order_relaxed);
}

MOTE_HOST_DEVICE int32_t atomic_exchange(int32_t& target, int32_t value) {
  return std::atomic_ref(target).exchange(value, std::memory_order_relaxed);
}

MOTE_HOST_DEVICE int32_t atomic_load(int32_t& target) {
  return std::atomic_ref(target).load(std::memory_order_relaxed);
}

MOTE_HOST_DEVICE void atomic_or(uint32_t& target, uint32_t bits) {
  std::atomic_ref(target).fetch_or(bits, std::memory_order_relaxed);
}

MOTE_HOST_DEVICE void atomic_min(int32_t& target, int32_t value) {
  const std::atomic_ref shared(target);
  for (int32_t seen = shared.load(); value < seen && !shared.compare_exchange_weak(seen, value);) {
  }
}

MOTE_HOST_DEVICE void atomic_max(int32_t& target, int32_t value) {
  const std::atomic_ref shared(target);
  for (int32_t seen = shared.load(); value > seen && !shared.compare_exchange_weak(seen, value);) {
  }
}

MOTE_HOST_DEVICE void atomic_max_together(int32_t& target, int32_t value) { atomic_max(target, value); }
#endif

}  // namespace mote
