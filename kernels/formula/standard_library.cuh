// NVRTC has no standard library, and a machine that runs Mote need not have one installed. This is the little
// of it that the tile kernel's headers use, with the same layouts.
#pragma once

namespace std {

using size_t = decltype(sizeof(0));
using int8_t = signed char;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using int32_t = int;
using uint32_t = unsigned;
using int64_t = long;
using uint64_t = unsigned long;

using ::cos;
using ::exp;
using ::floor;
using ::fma;
using ::isfinite;
using ::llrint;
using ::log;
using ::round;
using ::sin;
using ::sqrt;

inline double abs(double x) { return ::fabs(x); }

template <class T>
constexpr T min(T a, T b) {
  return b < a ? b : a;
}
template <class T>
constexpr T max(T a, T b) {
  return a < b ? b : a;
}

template <class A, class B>
inline constexpr bool is_same_v = false;
template <class A>
inline constexpr bool is_same_v<A, A> = true;

template <bool Condition, class A, class B>
struct conditional {
  using type = A;
};
template <class A, class B>
struct conditional<false, A, B> {
  using type = B;
};
template <bool Condition, class A, class B>
using conditional_t = typename conditional<Condition, A, B>::type;

template <class T>
struct numeric_limits {
  static constexpr T max() {
    static_assert(is_same_v<T, int>);
    return 0x7fffffff;
  }
  static T quiet_NaN() { return static_cast<T>(__int_as_float(0x7fc00000)); }
};

template <class T, size_t Size>
struct array {
  T items[Size];

  constexpr T& operator[](size_t index) { return items[index]; }
  constexpr const T& operator[](size_t index) const { return items[index]; }
};

template <class T>
struct span {
  T* items = nullptr;
  size_t count = 0;

  T* data() const { return items; }
  size_t size() const { return count; }
  bool empty() const { return count == 0; }
  T& operator[](size_t index) const { return items[index]; }
  span subspan(size_t first, size_t length) const { return {items + first, length}; }
};

}  // namespace std
