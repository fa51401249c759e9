#pragma once

#include <algorithm>

#include "kernels/math/vec3.hpp"

namespace mote {

/// A number that may change evenly through a stage.
struct Ramp {
  double from = 0, to = 0;

  Ramp() = default;
  Ramp(double value) : from(value), to(value) {}  // NOLINT(google-explicit-constructor)
  Ramp(double first, double last) : from(first), to(last) {}

  bool changes() const { return from != to; }
  double at(double fraction) const { return from + (to - from) * fraction; }
  double largest() const { return std::max(from, to); }
};

inline Vec3d vector_at(const Vec3<Ramp>& ramps, double fraction) {
  return {ramps.x.at(fraction), ramps.y.at(fraction), ramps.z.at(fraction)};
}
inline bool changes(const Vec3<Ramp>& ramps) {
  return ramps.x.changes() || ramps.y.changes() || ramps.z.changes();
}

/// The steps over which ramps run.
struct RampSpan {
  std::int64_t first_step = 0, last_step = 0;

  /// `later` is in steps, so that 0.5 is the middle of the next one.
  double share(std::int64_t step, double later = 0) const {
    if (last_step <= first_step) return 0;
    const double done = static_cast<double>(step - first_step) + later;
    return std::clamp(done / static_cast<double>(last_step - first_step), 0.0, 1.0);
  }
};

}  // namespace mote
