// Real spherical harmonics of degrees 1 to L, without their norms. Each is the mth derivative of Legendre's
// polynomial in z, times the real or the imaginary part of (x + i y)^m.
#pragma once

#include <array>

#include "kernels/math/vec3.hpp"

namespace mote {

template <class Real, int L>
class Harmonics {
 public:
  static constexpr int count = L * (L + 2);
  using Values = std::array<Real, count>;

  /// For m above zero, the imaginary part follows the real one.
  MOTE_HOST_DEVICE static constexpr int place(int l, int m) { return l * l - 1 + (m == 0 ? 0 : 2 * m - 1); }

  /// Summed over m, this times the harmonics of two directions is Legendre's polynomial in their cosine.
  MOTE_HOST_DEVICE static constexpr Real legendre_weight(int l, int m) {
    double weight = m == 0 ? 1 : 2;
    // With a fixed length, this loop unrolls to a constant.
    MOTE_UNROLL
    for (int k = 1; k <= 2 * L; ++k) weight /= k > l - m && k <= l + m ? k : 1;
    return static_cast<Real>(weight);
  }

  /// Calls visit(l, m, place) for each harmonic.
  template <class Visit>
  MOTE_HOST_DEVICE static void for_each(const Visit& visit) {
    MOTE_UNROLL
    for (int l = 1; l <= L; ++l) {
      MOTE_UNROLL
      for (int k = 0; k <= 2 * L; ++k) {
        if (k <= 2 * l) visit(l, (k + 1) / 2, place(l, 0) + k);
      }
    }
  }

  MOTE_HOST_DEVICE explicit Harmonics(Vec3<Real> unit) : unit_(unit) {
    double first = 1;
    MOTE_UNROLL
    for (int m = 0; m <= L; ++m) {
      real_[m] = m == 0 ? 1 : std::fma(real_[m - 1], unit.x, -imaginary_[m - 1] * unit.y);
      imaginary_[m] = m == 0 ? 0 : std::fma(real_[m - 1], unit.y, imaginary_[m - 1] * unit.x);
      legendre_[m][m] = static_cast<Real>(first);
      first *= 2 * m + 1;
      MOTE_UNROLL
      for (int l = m + 1; l <= L; ++l) {
        const Real rising = static_cast<Real>((2.0 * l - 1) / (l - m)) * legendre_[l - 1][m];
        legendre_[l][m] =
            l == m + 1
                ? rising * unit.z
                : std::fma(rising, unit.z, static_cast<Real>((1.0 - l - m) / (l - m)) * legendre_[l - 2][m]);
      }
    }
  }

  MOTE_HOST_DEVICE Values values() const {
    Values all;
    MOTE_UNROLL
    for (int l = 1; l <= L; ++l) {
      all[place(l, 0)] = legendre_[l][0];
      MOTE_UNROLL
      for (int m = 1; m <= l; ++m) {
        all[place(l, m)] = legendre_[l][m] * real_[m];
        all[place(l, m) + 1] = legendre_[l][m] * imaginary_[m];
      }
    }
    return all;
  }

  /// Returns the gradient of a weighted sum at the distance 1 / per_r, where its slope outward is `along`.
  /// The degrees below Lowest are left out.
  template <int Lowest = 1>
  MOTE_HOST_DEVICE Vec3<Real> gradient(const Values& weights, Real along, Real per_r) const {
    Vec3<Real> sum;
    MOTE_UNROLL
    for (int l = Lowest; l <= L; ++l) sum.z = std::fma(weights[place(l, 0)], legendre_[l][1], sum.z);
    MOTE_UNROLL
    for (int m = 1; m <= L; ++m) {
      std::array<Real, 2> parts{};
      std::array<Real, 2> slopes{};
      MOTE_UNROLL
      for (int l = m < Lowest ? Lowest : m; l <= L; ++l) {
        MOTE_UNROLL
        for (int part = 0; part < 2; ++part) {
          parts[part] = std::fma(weights[place(l, m) + part], legendre_[l][m], parts[part]);
          if (l > m) slopes[part] = std::fma(weights[place(l, m) + part], legendre_[l][m + 1], slopes[part]);
        }
      }
      const auto order = static_cast<Real>(m);
      sum = {std::fma(order, std::fma(parts[0], real_[m - 1], parts[1] * imaginary_[m - 1]), sum.x),
             std::fma(order, std::fma(parts[1], real_[m - 1], -parts[0] * imaginary_[m - 1]), sum.y),
             std::fma(slopes[0], real_[m], std::fma(slopes[1], imaginary_[m], sum.z))};
    }
    // The sum is the gradient of a polynomial in x, y and z, whose part along the unit vector has no meaning.
    const Vec3<Real> across = sum * per_r;
    return scale_add(along - dot(across, unit_), unit_, across);
  }

 private:
  Vec3<Real> unit_;
  std::array<Real, L + 1> real_{}, imaginary_{};
  std::array<std::array<Real, L + 1>, L + 1> legendre_{};
};

}  // namespace mote
