#pragma once

#include "kernels/math/portable.hpp"

namespace mote {

template <class T>
struct Vec3 {
  T x{}, y{}, z{};

  MOTE_HOST_DEVICE T& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  MOTE_HOST_DEVICE T operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

  template <class U>
  MOTE_HOST_DEVICE Vec3<U> as() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }

  MOTE_HOST_DEVICE Vec3 operator+(Vec3 b) const { return {x + b.x, y + b.y, z + b.z}; }
  MOTE_HOST_DEVICE Vec3 operator-(Vec3 b) const { return {x - b.x, y - b.y, z - b.z}; }
  MOTE_HOST_DEVICE Vec3 operator*(T factor) const { return {x * factor, y * factor, z * factor}; }
  MOTE_HOST_DEVICE void operator+=(Vec3 b) { *this = *this + b; }
  MOTE_HOST_DEVICE void operator-=(Vec3 b) { *this = *this - b; }
  MOTE_HOST_DEVICE bool operator==(const Vec3& b) const { return x == b.x && y == b.y && z == b.z; }
};

using Vec3d = Vec3<double>;
using Vec3f = Vec3<float>;
using Vec3i = Vec3<int32_t>;

/// Returns a . b + start. Contraction is off in every build, so each fused multiply-add is written out.
template <class T>
MOTE_HOST_DEVICE T dot_plus(Vec3<T> a, Vec3<T> b, T start) {
  return std::fma(a.x, b.x, std::fma(a.y, b.y, std::fma(a.z, b.z, start)));
}

template <class T>
MOTE_HOST_DEVICE T dot(Vec3<T> a, Vec3<T> b) {
  return std::fma(a.x, b.x, std::fma(a.y, b.y, a.z * b.z));
}

template <class T>
MOTE_HOST_DEVICE T norm2(Vec3<T> a) {
  return dot(a, a);
}

MOTE_HOST_DEVICE double norm(Vec3d a) { return std::sqrt(norm2(a)); }

/// Returns factor * a + b.
template <class T>
MOTE_HOST_DEVICE Vec3<T> scale_add(T factor, Vec3<T> a, Vec3<T> b) {
  return {std::fma(factor, a.x, b.x), std::fma(factor, a.y, b.y), std::fma(factor, a.z, b.z)};
}

template <class T = double>
MOTE_HOST_DEVICE Vec3<T> cross(Vec3<T> a, Vec3<T> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// Returns (cos, sin, 0) of the angle pi * half_turns.
template <class Real>
MOTE_HOST_DEVICE Vec3<Real> on_unit_circle(Real half_turns) {
  Vec3<Real> point;
#ifdef __CUDA_ARCH__
  // These need no range reduction, and so far fewer registers.
  if constexpr (sizeof(Real) == sizeof(float)) {
    sincospif(half_turns, &point.y, &point.x);
  } else {
    sincospi(half_turns, &point.y, &point.x);
  }
#else
  point.x = std::cos(static_cast<Real>(half_turn) * half_turns);
  point.y = std::sin(static_cast<Real>(half_turn) * half_turns);
#endif
  return point;
}

MOTE_HOST_DEVICE Vec3d lower(Vec3d a, Vec3d b) {
  return {a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}

MOTE_HOST_DEVICE Vec3d upper(Vec3d a, Vec3d b) {
  return {a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

/// One vector per particle is stored as all x, then all y, then all z, so that accesses coalesce.
template <class T>
struct Vec3Array {
  T* data = nullptr;
  size_t stride = 0;

  MOTE_HOST_DEVICE Vec3<T> load(int32_t i) const { return {data[i], data[stride + i], data[2 * stride + i]}; }
  MOTE_HOST_DEVICE void store(int32_t i, Vec3<T> value) const {
    data[i] = value.x;
    data[stride + i] = value.y;
    data[2 * stride + i] = value.z;
  }
  /// Returns a view of the same arrays, with particle `first` renumbered to 0.
  MOTE_HOST_DEVICE Vec3Array from(int32_t first) const { return {data + first, stride}; }
};

}  // namespace mote
