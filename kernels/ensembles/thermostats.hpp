// These thermostats scale all velocities by one factor. `twice_kinetic` and `kt` are energies.
#pragma once

#include "kernels/math/random.hpp"
#include "kernels/math/small_exponential.hpp"

namespace mote {

/// The chain follows Martyna, Klein & Tuckerman (1992).
struct NoseHooverChain {
  static constexpr int length = 3;
  std::array<double, length> position{}, velocity{};

  struct Load {
    double degrees = 0;
    double damping2 = 0;
    double least_kt = 0;

    /// The mass of each thermostat. The first has `degrees` times it.
    MOTE_HOST_DEVICE double inertia(double kt) const { return std::fmax(kt, least_kt) * damping2; }
  };

  /// Returns the factor for the velocities. Without `Scales`, they are taken to stay as they are meanwhile.
  template <bool Scales = true>
  MOTE_HOST_DEVICE double advance(double twice_kinetic, double kt, Load load, double duration) {
    // Far from its temperature, as in a quench, the chain swings too fast for one step.
    constexpr double most_radians = 0.25;
    constexpr double most_parts = 10'000;
    const double per_inertia = 1 / load.inertia(kt);
    const double kick = (twice_kinetic / load.degrees - kt) * per_inertia * duration;
    const double parts2 =
        square(duration / most_radians) *
        (load.degrees * (square(velocity[0]) + square(kick)) + square(velocity[1]) + square(velocity[2]));
    int parts = 1;
    if (parts2 > 1) {
      parts = static_cast<int>(std::fmin(std::ceil(std::sqrt(parts2)), most_parts));
      duration /= parts;
    }
    double factor = 1;
    MOTE_ROLLED
    for (int part = 0; part < parts; ++part)
      factor *= step<Scales>(twice_kinetic * square(factor), kt, load, per_inertia, duration);
    return factor;
  }

  template <bool Scales>
  MOTE_HOST_DEVICE double step(double twice_kinetic, double kt, Load load, double per_inertia,
                               double duration) {
    double& first = velocity[0];
    double& second = velocity[1];
    double& third = velocity[2];
    const double half = duration / 2;
    const double kick_of_bath = kt * per_inertia * half;
    third += square(second) * half - kick_of_bath;
    const double second_drag = exp_of_small(-half / 2 * third);
    second = (second * second_drag + load.degrees * square(first) * half - kick_of_bath) * second_drag;
    const double first_drag = exp_of_small(-half / 2 * second);
    const double kick_of_particles = twice_kinetic * (per_inertia * half / load.degrees);
    first = (first * first_drag + kick_of_particles - kick_of_bath) * first_drag;

    const double factor = Scales ? exp_of_small(-duration * first) : 1;
    position = {position[0] + duration * first, position[1] + duration * second,
                position[2] + duration * third};

    first = (first * first_drag + kick_of_particles * square(factor) - kick_of_bath) * first_drag;
    second = (second * second_drag + load.degrees * square(first) * half - kick_of_bath) * second_drag;
    third += square(second) * half - kick_of_bath;
    return factor;
  }

  MOTE_HOST_DEVICE double energy(double kt, Load load) const {
    double sum = 0;
    for (int link = 0; link < length; ++link) {
      sum += (link == 0 ? load.degrees : 1) *
             (load.inertia(kt) * square(velocity[link]) / 2 + kt * position[link]);
    }
    return sum;
  }
};

/// Draws the sum of `degrees` squared normal deviates (Marsaglia & Tsang 2000). `draw()` gives fresh words.
template <class Draw>
MOTE_HOST_DEVICE double chi_squared(double degrees, Draw draw) {
  if (degrees < 2) return degrees < 1 ? 0 : square(normal_vector<double>(draw()).x);
  const double d = degrees / 2 - 1.0 / 3;
  while (true) {
    const RandomWords words = draw();
    const double x = normal_vector<double>(words).x;
    const double root = 1 + x / std::sqrt(9 * d);
    const double v = root * root * root;
    if (v > 0 && std::log(uniform<double>(words[3])) < x * x / 2 + d * (1 - v + std::log(v)))
      return 2 * d * v;
  }
}

/// Returns the velocities' factor of Bussi, Donadio & Parrinello (2007). `retained` is exp(-dt / damping).
MOTE_HOST_DEVICE double bussi_factor(double twice_kinetic, double kt, double degrees, double retained,
                                     uint64_t seed, int64_t step) {
  if (!(twice_kinetic > 0)) return 1;
  uint32_t draws = 0;
  const auto draw = [&] { return random_words(seed, RandomPurpose::bussi, step, draws++); };
  const double noise = (1 - retained) * kt / twice_kinetic;
  const double along = std::sqrt(retained) + std::sqrt(noise) * normal_vector<double>(draw()).x;
  return std::sqrt(along * along + noise * chi_squared(degrees - 1, draw));
}

}  // namespace mote
