// What a run notes in its files of particles, so that another can start from them with nothing dropped.
#pragma once

#include <cstdint>
#include <optional>

#include "kernels/math/vec3.hpp"
#include "sim/base/units.hpp"
#include "sim/model/constraints_config.hpp"

namespace mote {

struct RunNote {
  std::optional<UnitSystem> units;
  std::optional<Vec3<bool>> periodic;  ///< For the formats that have no place of their own for it.
  std::optional<int64_t> seed;         ///< Of the last noise that the particles have felt.
  std::optional<ConstraintsConfig> constraints;
  std::optional<double> hydrogen_mass;
  bool is_comoving = false;
  std::optional<double> gravitational_constant;  ///< Where it may not be that of the units.
};

/// The seed of a run's noise. Steps count from zero in every run, so after an `earlier` one the deck's own
/// seed could repeat that run's draws. The two are mixed by SplitMix64's finaliser (Steele et al. 2014).
constexpr int64_t noise_seed(int64_t seed, std::optional<int64_t> earlier) {
  if (!earlier) return seed;
  const auto mixed = [](uint64_t bits) {
    bits += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  };
  return static_cast<int64_t>(mixed(mixed(*earlier) + static_cast<uint64_t>(seed)) >> 1);
}

}  // namespace mote
