// Leapfrog in which a body on level l takes steps of dt / 2^l. Time within dt is counted in ticks.
#pragma once

#include "kernels/ops/integrate.hpp"

namespace mote {

struct DriftAll {
  ParticleView particles;
  double duration = 0;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    particles.position.store(i, drift(particles.position.load(i), particles.velocity.load(i), duration));
  }
};

/// Closes the steps that end now, chooses each such body's next, and opens it.
struct BlockKick {
  Gate gate;
  ParticleView particles;
  std::span<std::uint8_t> levels;
  std::span<const double> reach_of_type;  ///< The step is sqrt(reach / |a|).
  double dt = 0;
  int least = 0;  ///< Steps of this level and deeper ones end now, and only such may begin.
  int deepest_allowed = 0;
  bool closes = false, opens = false;
  int32_t* deepest = nullptr;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (closes && levels[i] < least) return;
    const Vec3d acceleration = particles.acceleration.load(i);
    Vec3d velocity = particles.velocity.load(i);
    if (closes) velocity = kick(velocity, acceleration, std::ldexp(dt, -1 - levels[i]));
    if (opens) {
      const double step2 = reach_of_type[particles.type[i]] / norm(acceleration);
      int level = least;
      while (level < deepest_allowed && std::ldexp(dt * dt, -2 * level) > step2) ++level;
      levels[i] = static_cast<std::uint8_t>(level);
      if (level > atomic_load(*deepest)) atomic_max(*deepest, level);
      velocity = kick(velocity, acceleration, std::ldexp(dt, -1 - level));
    }
    if (std::isfinite(norm2(velocity))) {
      particles.velocity.store(i, velocity);
    } else {
      report_blow_up(gate, particles, i, 0);
    }
  }
};

}  // namespace mote
