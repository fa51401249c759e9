// Counter-based random numbers: a draw depends on (seed, purpose, step, tag) and on nothing before it.
#pragma once

#include <array>

#include "kernels/math/vec3.hpp"

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
#include <curand_kernel.h>
#endif

namespace mote {

enum class RandomPurpose : uint32_t {
  langevin,
  velocities,
  type_mixture,
  masses,
  radii,
  directions,
  speeds,
  molecules,
  elements,
  bussi = 64,
  dpd,
  exchange,
  cell_rescaling
};

/// A stream keys one replica's noise. Replicas that share launches may have reached different step numbers.
struct RandomStream {
  uint64_t seed = 0;
  int64_t steps_ahead = 0;  ///< The replica's step minus the step that a launch names.
};

using RandomWords = std::array<uint32_t, 4>;

/// Philox4x32-10 (Salmon et al. 2011): cuRAND's on the GPU, and the same function on the CPU and under NVRTC.
MOTE_HOST_DEVICE RandomWords philox(RandomWords counter, uint64_t key) {
  auto low = static_cast<uint32_t>(key);
  auto high = static_cast<uint32_t>(key >> 32);
#if defined(__CUDA_ARCH__) && !defined(__CUDACC_RTC__)
  const uint4 words = curand_Philox4x32_10({counter[0], counter[1], counter[2], counter[3]}, {low, high});
  return {words.x, words.y, words.z, words.w};
#else
  for (int round = 0; round < 10; ++round) {
    const uint64_t first = uint64_t{0xD2511F53} * counter[0];
    const uint64_t second = uint64_t{0xCD9E8D57} * counter[2];
    counter = {static_cast<uint32_t>(second >> 32) ^ counter[1] ^ low, static_cast<uint32_t>(second),
               static_cast<uint32_t>(first >> 32) ^ counter[3] ^ high, static_cast<uint32_t>(first)};
    low += 0x9E3779B9;
    high += 0xBB67AE85;
  }
  return counter;
#endif
}

MOTE_HOST_DEVICE RandomWords random_words(uint64_t seed, RandomPurpose purpose, uint64_t step, uint32_t tag) {
  return philox(
      {static_cast<uint32_t>(step), static_cast<uint32_t>(step >> 32), tag, static_cast<uint32_t>(purpose)},
      seed);
}

/// A pair's two tags take two counter words, so the purpose goes in the top byte of the step.
MOTE_HOST_DEVICE RandomWords random_pair_words(uint64_t seed, uint64_t step, uint32_t low_tag,
                                               uint32_t high_tag) {
  constexpr uint32_t purpose = static_cast<uint32_t>(RandomPurpose::dpd) << 24;
  return philox({static_cast<uint32_t>(step), static_cast<uint32_t>(step >> 32) | purpose, low_tag, high_tag},
                seed);
}

/// The result is never zero. A double is below one, but a float may round up to one.
template <class Real>
MOTE_HOST_DEVICE Real uniform(uint32_t word) {
  return (static_cast<Real>(word) + Real(0.5)) * Real(0x1p-32);
}

/// Returns three independent standard normal deviates, by the Box-Muller transform.
template <class Real>
MOTE_HOST_DEVICE Vec3d normal_vector(const RandomWords& words) {
  const auto radius = [](uint32_t word) { return std::sqrt(-2 * std::log(uniform<Real>(word))); };
  const auto on_circle = [](uint32_t word) { return on_unit_circle(2 * uniform<Real>(word)); };
  Vec3<Real> result = on_circle(words[1]) * radius(words[0]);
  result.z = on_circle(words[3]).x * radius(words[2]);
  return result.template as<double>();
}

}  // namespace mote
