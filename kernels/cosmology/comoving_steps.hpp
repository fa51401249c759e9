// Block steps in comoving coordinates (Quinn et al. 1997). A body on level l takes steps of 2^-l of the
// longest, in the logarithm of the scale factor. Within a longest step, the velocities hold a times the
// peculiar velocity, which only gravity changes.
#pragma once

#include "kernels/integrate/block_steps.hpp"

namespace mote {

/// Closes the steps that end now, chooses each such body's next, and opens it. A step is at most eta times
/// the square root of the softening over the acceleration.
struct ComovingKick {
  static constexpr int most_levels = 30;

  AbortFlag abort_flag;
  ParticleView particles;
  std::span<std::uint8_t> levels;
  std::span<const double> softening_of_type;
  /// The square of the longest step over that of eta, and over the factor that makes a softening physical.
  double longest2 = 0;
  double scale_factor = 1;
  int least = 0;  ///< Steps of this level and deeper ones end now, and only such may begin.
  int deepest_allowed = 0;
  bool closes = false, opens = false;
  /// By level, these multiply the peculiar acceleration in the half steps before and after now.
  std::array<double, most_levels> closing{}, opening{};
  BlockCensus* census = nullptr;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (closes && levels[i] < least) return;
    const Vec3d acceleration = particles.acceleration.load(i);
    Vec3d momentum = particles.velocity.load(i);
    momentum = closes ? kick(momentum, acceleration, closing[levels[i]]) : momentum * scale_factor;
    const double excess2 = longest2 * norm(acceleration) / softening_of_type[particles.type[i]];
    const int wanted = excess2 > 1 && std::isfinite(excess2) ? std::ilogb(excess2) / 2 + 1 : 0;
    if (opens) {
      const int level = wanted < least ? least : wanted < deepest_allowed ? wanted : deepest_allowed;
      levels[i] = static_cast<std::uint8_t>(level);
      if (level > atomic_load(census->deepest)) atomic_max(census->deepest, level);
      momentum = kick(momentum, acceleration, opening[level]);
    } else if (deepest_allowed > 0 && wanted > deepest_allowed) {
      atomic_fetch_add(census->stuck, 1);
      atomic_max(census->deepest_wanted, wanted);
    }
    if (std::isfinite(norm2(momentum))) {
      particles.velocity.store(i, opens ? momentum : momentum * (1 / scale_factor));
    } else {
      report_blow_up(abort_flag, particles, i, 0);
    }
  }
};

}  // namespace mote
