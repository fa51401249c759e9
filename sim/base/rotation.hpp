#pragma once

#include <numbers>

#include "kernels/math/vec3.hpp"

namespace mote {

inline double degrees_of(double radians) { return radians * (180 / std::numbers::pi); }
inline double radians_of(double degrees) { return degrees * (std::numbers::pi / 180); }

/// A right-handed turn about an axis through the origin, by Rodrigues's formula.
class Rotation {
 public:
  Rotation() = default;
  Rotation(Vec3d axis, double degrees)
      : axis_(axis * (1 / norm(axis))),
        cosine_(std::cos(radians_of(degrees))),
        sine_(std::sin(radians_of(degrees))) {}

  Vec3d operator()(Vec3d v) const {
    return v * cosine_ + cross(axis_, v) * sine_ + axis_ * (dot(axis_, v) * (1 - cosine_));
  }

 private:
  Vec3d axis_;
  double cosine_ = 1, sine_ = 0;
};

}  // namespace mote
