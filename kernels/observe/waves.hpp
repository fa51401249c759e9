// These operations give Fourier components of the density. Coordinates are 32-bit fractions of the box, so
// that a phase wraps exactly, however large the box or the wave vector.
#pragma once

#include "kernels/observe/members.hpp"

namespace mote {

struct alignas(16) BoxPhases {
  uint32_t x = 0, y = 0, z = 0;
};

struct WaveAmplitude {
  double real = 0, imaginary = 0;

  MOTE_HOST_DEVICE WaveAmplitude operator+(WaveAmplitude other) const {
    return {real + other.real, imaginary + other.imaginary};
  }
};

struct GatherPhases {
  ParticleView particles;
  Members members;
  std::span<BoxPhases> phases;

  MOTE_HOST_DEVICE static uint32_t phase_of(double fraction) {
    return static_cast<uint32_t>(std::llrint((fraction - std::floor(fraction)) * 0x1p32));
  }

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t slot = members.slot(particles.tag[i]);
    if (slot < 0) return;
    const Vec3d at = particles.boxes[0].fractional(particles.position.load(i));
    phases[slot] = {phase_of(at.x), phase_of(at.y), phase_of(at.z)};
  }
};

/// Each element sums one wave over one chunk of particles. Neighbouring threads take different waves and read
/// the same particle.
struct SumWaves {
  std::span<const BoxPhases> phases;
  std::span<const Vec3i> waves;  ///< Periods along each edge.
  size_t chunk = 0;
  std::span<WaveAmplitude> partials;

  MOTE_HOST_DEVICE void operator()(int32_t index) const {
    constexpr float radians_per_unit = 3.14159265F * 0x1p-31F;
    const Vec3<uint32_t> wave = waves[index % waves.size()].as<uint32_t>();
    const size_t first = index / waves.size() * chunk;
    const size_t end = first + chunk < phases.size() ? first + chunk : phases.size();
    WaveAmplitude sum;
    for (size_t k = first; k < end; ++k) {
      const BoxPhases at = phases[k];
      const auto phase = static_cast<int32_t>(wave.x * at.x + wave.y * at.y + wave.z * at.z);
      const float angle = static_cast<float>(phase) * radians_per_unit;
      sum.real += static_cast<double>(std::cos(angle));
      sum.imaginary += static_cast<double>(std::sin(angle));
    }
    partials[index] = sum;
  }
};

struct FoldWaves {
  std::span<const WaveAmplitude> partials;
  std::span<WaveAmplitude> amplitudes;

  MOTE_HOST_DEVICE void operator()(int32_t wave) const {
    WaveAmplitude sum;
    for (size_t index = wave; index < partials.size(); index += amplitudes.size())
      sum = sum + partials[index];
    amplitudes[wave] = sum;
  }
};

}  // namespace mote
