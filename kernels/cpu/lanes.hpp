#pragma once

#include <array>

#include "kernels/core/vec3.hpp"

namespace mote::cpu {

/// Sums are split over this many partial sums on every processor, whatever its vector width.
constexpr int lanes = 8;

template <class T, int Count = lanes>
using Lanes = std::array<T, Count>;

template <class T>
T lane_sum(const Lanes<T>& a) {
  return ((a[0] + a[4]) + (a[2] + a[6])) + ((a[1] + a[5]) + (a[3] + a[7]));
}

/// Vectors laid out so that a loop over them vectorises.
template <class T, int Count = lanes>
struct Vec3Lanes {
  Lanes<T, Count> x{}, y{}, z{};

  Vec3<T> load(int lane) const { return {x[lane], y[lane], z[lane]}; }
  void store(int lane, Vec3<T> value) {
    x[lane] = value.x;
    y[lane] = value.y;
    z[lane] = value.z;
  }
  Vec3<T> sum() const { return {lane_sum(x), lane_sum(y), lane_sum(z)}; }
};

}  // namespace mote::cpu
