// These are the quantities that gravity conserves, and the scales against which their errors are measured.
#pragma once

#include "kernels/math/vec3.hpp"

namespace mote {

/// An energy's own size serves unless it is near zero, as on a parabola. A quarter of the depth of the
/// potential is less than that size in equilibrium, and on any ellipse with e below 1/2.
MOTE_HOST_DEVICE double energy_scale(double first_energy, double depth) {
  return std::fmax(std::abs(first_energy), std::abs(depth) / 4);
}

MOTE_HOST_DEVICE double relative_change(double change, double scale) {
  return change == 0 ? 0 : change / scale;
}

/// A difference of large terms has no meaning below this fraction of them.
constexpr double energy_resolution = 1e-10;

/// The field of one mass, or of two on a circular orbit, is steady in a frame that moves and turns with them.
struct RestrictedProblem {
  struct Constant {
    double value;  ///< The energy of a unit mass in that frame: with two masses, -1/2 of Jacobi's constant.
    double depth;
  };

  int32_t sources = 0;
  int32_t source[2] = {};
  double gm[2] = {};
  Vec3d spin;

  /// `depth_of(k, r2)` is minus the potential of a unit mass in the kth source's place.
  template <class Vectors, class Depth>
  MOTE_HOST_DEVICE Constant constant_of(int32_t body, const Vectors& at, const Vectors& moving,
                                        const Depth& depth_of) const {
    Vec3d place = at(body);
    Vec3d velocity = moving(body);
    double depth = 0;
    for (int k = 0; k < sources; ++k) {
      const double share = gm[k] / (gm[0] + gm[1]);
      place = scale_add(-share, at(source[k]), place);
      velocity = scale_add(-share, moving(source[k]), velocity);
      depth += gm[k] * depth_of(k, norm2(at(body) - at(source[k])));
    }
    return {norm2(velocity) / 2 - depth - dot(spin, cross(place, velocity)), depth};
  }
};

/// A stage's energy is checked at these steps. The gaps double from `shortest` to `longest`, so that a stage
/// that goes wrong at once stops soon, and a long one pays little. Both are powers of two.
struct EnergyChecks {
  int64_t first_step = 0, shortest = 1, longest = 1;

  MOTE_HOST_DEVICE int64_t next_after(int64_t step) const {
    const int64_t done = step - first_step;
    int64_t gap = shortest;
    while (gap <= done && gap < longest) gap *= 2;
    return first_step + (done & -gap) + gap;
  }
  MOTE_HOST_DEVICE bool is_due(int64_t step) const {
    return step > first_step && next_after(step - 1) == step;
  }
};

}  // namespace mote
