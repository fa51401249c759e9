// Cell rescaling overshoots if the system is far stiffer than its bulk modulus says, and then heats it. Its
// mobility sets only how fast the box relaxes, and not the ensemble, so it can be lowered until that stops.
#pragma once

#include "kernels/math/vec3.hpp"

namespace mote {

/// Follows how much of each strain the next one takes back. Every member is a double, as a checkpoint needs.
struct OvershootLimit {
  double share = 1;  ///< Of the mobility.
  Vec3d last_excess;
  Vec3d last_weight;  ///< The last strain, over the larger of its square and its noise's variance.
  Vec3d gain;         ///< A running mean, of about half the share that is taken back.

  /// `excess` is the pressure above its target, and `per_pressure` the strain that the whole mobility gives.
  MOTE_HOST_DEVICE void adapt(Vec3d excess, double per_pressure) {
    // At the highest gain, the volume's variance is about a tenth too large.
    constexpr double highest = 0.12;
    constexpr double lowest = 0.025;
    constexpr double memory = 64;
    double worst = 0;
    MOTE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double latest = share * per_pressure * (last_excess[axis] - excess[axis]) * last_weight[axis];
      gain[axis] += (std::fmax(latest, -1.0) - gain[axis]) / memory;
      worst = std::fmax(worst, gain[axis]);
    }
    last_excess = excess;
    if (worst <= highest && (worst >= lowest || share == 1)) return;
    share = worst > highest ? share * std::fmax(highest / 2 / worst, 0.125) : std::fmin(2 * share, 1.0);
    gain = Vec3d{1, 1, 1} * (highest / 2);
  }

  MOTE_HOST_DEVICE void note_strain(int axis, double strain, double variance) {
    last_weight[axis] = strain == 0 ? 0 : strain / std::fmax(square(strain), variance);
  }
};

}  // namespace mote
