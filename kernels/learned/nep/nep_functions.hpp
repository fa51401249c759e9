// The formulas of the neuroevolution potential, NEP (Fan et al., J. Chem. Phys. 157, 114801, 2022).
#pragma once

#include "kernels/learned/moments.hpp"
#include "kernels/manybody/zbl.hpp"
#include "kernels/math/harmonics.hpp"

namespace mote {

/// Returns (1 + cos(pi s)) / 2, and its slope in s.
template <class Real>
MOTE_HOST_DEVICE ValueAndSlope<Real> cosine_cutoff(Real s) {
  const Vec3<Real> turned = on_unit_circle(s);
  return {(1 + turned.x) / 2, static_cast<Real>(-half_turn / 2) * turned.y};
}

/// A pass over the neighbours takes this many radial functions, which is all that most models have.
constexpr int nep_group = 5;

template <class Real>
struct alignas(16) NepQuad {
  std::array<Real, 4> of;
};

/// Gives the Chebyshev coefficients of a group's functions, by term. One load brings those of the first four.
template <class Real>
struct NepSeries {
  const NepQuad<Real>* firsts = nullptr;
  const Real* lasts = nullptr;
  int32_t pairs = 1;

  MOTE_HOST_DEVICE NepSeries from(int32_t place) const { return {firsts + place, lasts + place, pairs}; }
  MOTE_HOST_DEVICE std::array<Real, nep_group> operator[](int32_t term) const {
    const NepQuad<Real> first = firsts[term * pairs];
    return {first.of[0], first.of[1], first.of[2], first.of[3], lasts[term * pairs]};
  }
};

constexpr int nep_most_terms = 20;

/// A radial function is a series of Chebyshev's polynomials, times a cutoff. This gives their values in turn.
template <class Real>
class ChebyshevTerms {
 public:
  MOTE_HOST_DEVICE ChebyshevTerms(Real r, Real per_cutoff) : cutoff_(cosine_cutoff(r * per_cutoff)) {
    const Real from_end = std::fma(r, per_cutoff, Real{-1});
    // T(-1) equals T(1), which starts the recurrence.
    before_ = {std::fma(2 * from_end, from_end, Real{-1}), 1};
    twice_x_ = 2 * before_.value;
    x_slope_ = 4 * from_end * per_cutoff;
    cutoff_.slope *= per_cutoff;
  }

  MOTE_HOST_DEVICE Real cutoff() const { return cutoff_.value; }

  /// Returns the next polynomial, and its slope in its own variable.
  MOTE_HOST_DEVICE ValueAndSlope<Real> next() {
    const ValueAndSlope<Real> own = present_;
    present_ = {std::fma(twice_x_, own.value, -before_.value),
                std::fma(twice_x_, own.slope, std::fma(Real{2}, own.value, -before_.slope))};
    before_ = own;
    return own;
  }

  /// Takes the sum of a series, and returns its radial function and that function's slope in r.
  MOTE_HOST_DEVICE ValueAndSlope<Real> function_of(ValueAndSlope<Real> sum) const {
    return {sum.value * cutoff_.value,
            std::fma(sum.slope, x_slope_ * cutoff_.value, sum.value * cutoff_.slope)};
  }

 private:
  ValueAndSlope<Real> cutoff_, before_, present_{1, 0};
  Real twice_x_ = 0, x_slope_ = 0;
};

template <class Real>
MOTE_HOST_DEVICE std::array<ValueAndSlope<Real>, nep_group> nep_functions(NepSeries<Real> series,
                                                                          int32_t count, Real r,
                                                                          Real per_cutoff) {
  ChebyshevTerms<Real> terms(r, per_cutoff);
  std::array<ValueAndSlope<Real>, nep_group> sums{};
  for (int32_t k = 0; k < count; ++k) {
    const std::array<Real, nep_group> own = series[k];
    const ValueAndSlope<Real> term = terms.next();
    MOTE_UNROLL
    for (int n = 0; n < nep_group; ++n) sums[n].add(own[n], term);
  }
  MOTE_UNROLL
  for (int n = 0; n < nep_group; ++n) sums[n] = terms.function_of(sums[n]);
  return sums;
}

/// The screened repulsion of two nuclei, which a cosine switches off from `inner` to `outer`.
template <class Real>
struct NepRepulsion {
  Real inner = 0, outer = 0;
  ScreenedNuclei<Real> nuclei;

  MOTE_HOST_DEVICE ValueAndSlope<Real> operator()(Real r) const {
    if (r >= outer) return {};
    if (r <= inner) return nuclei(r);
    const ValueAndSlope<Real> cutoff = cosine_cutoff((r - inner) / (outer - inner));
    return nuclei(r) * ValueAndSlope<Real>{cutoff.value, cutoff.slope / (outer - inner)};
  }
};

/// Holds one radial function's sum over the neighbours, times each harmonic. Its descriptors do not change
/// as the neighbours turn together.
template <class Real, int L>
struct NepMoments {
  using Y = Harmonics<Real, L>;
  static constexpr int descriptors = L + 2;  ///< One for each degree, and then those of four and five bodies.
  typename Y::Values sums{};

  MOTE_HOST_DEVICE std::array<Real, descriptors> describe() const {
    std::array<Real, descriptors> all{};
    for_each_harmonic([&](int l, int place, Real norm) {
      all[l - 1] = std::fma(norm * sums[place], sums[place], all[l - 1]);
    });
    const Symmetric q = quadrupole();
    const Symmetric q2 = q.squared();
    all[L] = four_body * (dot(q.diagonal, q2.diagonal) + 2 * dot(q.across, q2.across));
    all[L + 1] = five_body * square(dipole2());
    return all;
  }

  /// Takes the energy's slope in each descriptor, and returns its slope in each sum.
  MOTE_HOST_DEVICE typename Y::Values slopes(const std::array<Real, descriptors>& given) const {
    typename Y::Values all{};
    for_each_harmonic(
        [&](int l, int place, Real norm) { all[place] = 2 * norm * given[l - 1] * sums[place]; });
    const Symmetric q2 = quadrupole().squared();
    const Real four = four_body * given[L];
    all[Y::place(2, 0)] += four * (2 * q2.diagonal.z - q2.diagonal.x - q2.diagonal.y);
    all[Y::place(2, 1)] += 2 * four * q2.across.y;
    all[Y::place(2, 1) + 1] += 2 * four * q2.across.x;
    all[Y::place(2, 2)] += four * (q2.diagonal.x - q2.diagonal.y) / 2;
    all[Y::place(2, 2) + 1] += four * q2.across.z;
    const Real five = 4 * five_body * given[L + 1] * dipole2();
    MOTE_UNROLL
    for (int place = 0; place < 3; ++place) all[place] += five * sums[place];
    return all;
  }

 private:
  static constexpr auto four_body = static_cast<Real>(-0.269981309759904);
  static constexpr auto five_body = static_cast<Real>(0.026596810706114);

  struct Symmetric {
    Vec3<Real> diagonal, across;  ///< The second has yz, xz and xy.

    MOTE_HOST_DEVICE Symmetric squared() const {
      const Vec3<Real> x{diagonal.x, across.z, across.y};
      const Vec3<Real> y{across.z, diagonal.y, across.x};
      const Vec3<Real> z{across.y, across.x, diagonal.z};
      return {{norm2(x), norm2(y), norm2(z)}, {dot(y, z), dot(x, z), dot(x, y)}};
    }
  };

  /// This is the sum of the radial function times u (x) u - I / 3.
  MOTE_HOST_DEVICE Symmetric quadrupole() const {
    const auto sixth = [&](int place) { return sums[place] * static_cast<Real>(1.0 / 6); };
    const Real axial = 2 * sixth(Y::place(2, 0));
    return {{sixth(Y::place(2, 2)) - axial, -sixth(Y::place(2, 2)) - axial, 2 * axial},
            {2 * sixth(Y::place(2, 1) + 1), 2 * sixth(Y::place(2, 1)), sixth(Y::place(2, 2) + 1)}};
  }
  MOTE_HOST_DEVICE Real dipole2() const { return norm2(Vec3<Real>{sums[0], sums[1], sums[2]}); }

  /// The square of a harmonic, times its norm, is that of an orthonormal one.
  template <class Visit>
  MOTE_HOST_DEVICE static void for_each_harmonic(const Visit& visit) {
    Y::for_each([&](int l, int m, int place) {
      visit(l, place, static_cast<Real>((2 * l + 1) / (4 * half_turn)) * Y::legendre_weight(l, m));
    });
  }
};

}  // namespace mote
