// In leapfrog with block steps, a body on level l takes steps of dt / 2^l.
#pragma once

#include "kernels/integrate/verlet.hpp"

namespace mote {

struct DriftAll {
  ParticleView particles;
  double duration = 0;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    particles.position.store(i, drift(particles.position.load(i), particles.velocity.load(i), duration));
  }
};

/// A BlockKick reports the levels that it found here.
struct BlockCensus {
  int32_t deepest = 0;         ///< The deepest level of the steps that it opened.
  int32_t stuck = 0;           ///< As dt ends, how many bodies want a shorter step than is allowed.
  int32_t deepest_wanted = 0;  ///< The level that would do for those bodies.
};

/// Closes the steps that end now, chooses each such body's next, and opens it. A step is eta times the time
/// in which the acceleration changes by its own size, which for a circular orbit is a radian. Where that is
/// unknown, or the acceleration is so small that it only seems to change fast, the time to fall through the
/// softening length serves instead.
struct BlockKick {
  AbortFlag abort_flag;
  ParticleView particles;
  std::span<std::uint8_t> levels;
  Vec3Array<float> opening;  ///< The acceleration as each body's step opened, times dt^2 to keep it in range.
  std::span<float> rates;    ///< Its relative change over the last step, for each dt.
  std::span<const double> softening_of_type;
  double dt = 0, eta = 0;
  int least = 0;  ///< Steps of this level and deeper ones end now, and only such may begin.
  int deepest_allowed = 0;
  bool closes = false, opens = false;
  BlockCensus* census = nullptr;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (closes && levels[i] < least) return;
    const Vec3d acceleration = particles.acceleration.load(i);
    Vec3d velocity = particles.velocity.load(i);
    const Vec3d fall = acceleration * (dt * dt);
    if (closes) {
      velocity = kick(velocity, acceleration, std::ldexp(dt, -1 - levels[i]));
      const Vec3d before = opening.load(i).as<double>();
      rates[i] =
          static_cast<float>(std::ldexp(2 * norm(fall - before) / (norm(fall) + norm(before)), levels[i]));
    }
    const double rate = std::fmin(static_cast<double>(rates[i]),
                                  std::sqrt(norm(fall) / softening_of_type[particles.type[i]]));
    if (opens) {
      int level = least;
      while (level < deepest_allowed && std::ldexp(rate, -level) > eta) ++level;
      opening.store(i, fall.as<float>());
      levels[i] = static_cast<std::uint8_t>(level);
      if (level > atomic_load(census->deepest)) atomic_max(census->deepest, level);
      velocity = kick(velocity, acceleration, std::ldexp(dt, -1 - level));
    } else if (std::ldexp(rate, -deepest_allowed) > eta && std::isfinite(rate)) {
      atomic_fetch_add(census->stuck, 1);
      atomic_max(census->deepest_wanted, std::ilogb(rate / eta) + 1);
    }
    if (std::isfinite(norm2(velocity))) {
      particles.velocity.store(i, velocity);
    } else {
      report_blow_up(abort_flag, particles, i, 0);
    }
  }
};

}  // namespace mote
