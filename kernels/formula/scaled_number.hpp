// This arithmetic neither overflows nor underflows, for a formula like exp(x) / (1 + exp(x)), whose parts
// leave the range of a float or a double where the whole does not. NVRTC compiles this file too, and makes
// device functions of all of it.
#pragma once

#include <cmath>

#include "kernels/formula/operation.hpp"

namespace mote {

/// The value is mantissa * exp(scale). Numbers of ordinary size have a scale of zero, and so keep their bits.
struct ScaledNumber {
  double mantissa = 0;
  double scale = 0;
  bool is_masked = false;  ///< A zero that makes a product zero, whatever its other factor is.

  static ScaledNumber of(double number, double power = 0) {
    const double size = ::fabs(number);
    if ((size > 1e-100 && size < 1e100) || size == 0 || !std::isfinite(size)) return {number, power};
    const double half = ::round(::log(size) / 2);
    return {number * ::exp(-half) * ::exp(-half), power + 2 * half};
  }
  /// A term whose coefficient is zero is not there.
  static ScaledNumber of_constant(double number) {
    return number == 0 ? ScaledNumber{0, 0, true} : of(number);
  }
  static ScaledNumber exp_of(double power) {
    return ::fabs(power) > 200 && std::isfinite(power) ? ScaledNumber{1, power} : of(::exp(power));
  }

  double value() const {
    if (scale == 0 || mantissa == 0 || !std::isfinite(mantissa)) return mantissa;
    return mantissa * ::exp(scale / 2) * ::exp(scale / 2);
  }
  ScaledNumber operator-() const { return {-mantissa, scale, is_masked}; }
};

inline ScaledNumber operator*(ScaledNumber a, ScaledNumber b) {
  if (a.is_masked || b.is_masked) return {0, 0, true};
  return ScaledNumber::of(a.mantissa * b.mantissa, a.scale + b.scale);
}

inline ScaledNumber operator+(ScaledNumber a, ScaledNumber b) {
  if (a.mantissa == 0 && b.mantissa == 0) return {0, 0, a.is_masked && b.is_masked};
  if (a.mantissa == 0 || b.mantissa == 0) return a.mantissa == 0 ? b : a;
  if (a.scale == b.scale || !std::isfinite(a.mantissa + b.mantissa))
    return ScaledNumber::of(a.mantissa + b.mantissa, a.scale);
  const ScaledNumber high = a.scale > b.scale ? a : b;
  const ScaledNumber low = a.scale > b.scale ? b : a;
  return ScaledNumber::of(high.mantissa + low.mantissa * ::exp(low.scale - high.scale), high.scale);
}

inline ScaledNumber scaled_power(ScaledNumber base, double exponent) {
  const double size = ::fabs(base.mantissa);
  const double logarithm = exponent * (::log(size) + base.scale);
  if (!std::isfinite(logarithm) || (base.scale == 0 && ::fabs(logarithm) < 200))
    return ScaledNumber::of(::pow(base.value(), exponent));
  return ScaledNumber::of(::pow(base.mantissa / size, exponent)) * ScaledNumber::exp_of(logarithm);
}

/// Where erfc itself would underflow, these terms of its asymptotic series leave an error below 1e-14.
inline ScaledNumber scaled_erfc(double x) {
  if (!(x > 25 && x < 1e100)) return ScaledNumber::of(::erfc(x));
  constexpr double inverse_root_pi = 0.56418958354775628695;
  const double t = 1 / (2 * x * x);
  const double series = 1 - t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t * (1 - 9 * t))));
  return ScaledNumber::of(inverse_root_pi * series / x, -x * x);
}

inline ScaledNumber scaled_operation(Operation operation, ScaledNumber a, ScaledNumber b, ScaledNumber c) {
  switch (operation) {
    case Operation::add:
      return a + b;
    case Operation::subtract:
      return a + -b;
    case Operation::multiply:
      return a * b;
    case Operation::multiply_add:
      return a * b + c;
    case Operation::mask:
      return a.mantissa == 0 ? ScaledNumber{0, 0, true} : a * b;
    case Operation::negate:
      return -a;
    case Operation::reciprocal:
      return {1 / a.mantissa, -a.scale};
    case Operation::reciprocal_sqrt:
      return {1 / ::sqrt(a.mantissa), -a.scale / 2};
    case Operation::sqrt:
      return {::sqrt(a.mantissa), a.scale / 2, a.is_masked};
    case Operation::exp:
      return ScaledNumber::exp_of(a.value());
    case Operation::log:
      return {::log(a.mantissa) + a.scale};
    case Operation::sin:
      return ScaledNumber::of(::sin(a.value()));
    case Operation::cos:
      return {::cos(a.value())};
    case Operation::tanh:
      return ScaledNumber::of(::tanh(a.value()));
    case Operation::erf:
      return ScaledNumber::of(::erf(a.value()));
    case Operation::erfc:
      return scaled_erfc(a.value());
    case Operation::abs:
      return {::fabs(a.mantissa), a.scale, a.is_masked};
    case Operation::step:
      return {a.mantissa < 0 ? 0.0 : 1.0};
    case Operation::pow:
      return scaled_power(a, b.value());
    case Operation::min:
      return (a + -b).mantissa < 0 ? a : b;
    case Operation::max:
      return (a + -b).mantissa < 0 ? b : a;
    case Operation::r2:
    case Operation::constant:
      break;
  }
  return a;
}

}  // namespace mote
