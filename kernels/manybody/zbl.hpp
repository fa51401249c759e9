// The repulsion of two screened nuclei (Ziegler, Biersack & Littmark 1985).
#pragma once

#include <array>

#include "kernels/math/value_and_slope.hpp"
#include "kernels/pair/pair_pass.hpp"

namespace mote {

/// The energy is a sum of four Yukawa terms.
template <class Real>
struct ScreenedNuclei {
  std::array<Real, 4> strengths{}, decays{};

  template <class Other>
  ScreenedNuclei<Other> as() const {
    ScreenedNuclei<Other> rounded;
    for (size_t k = 0; k < strengths.size(); ++k) {
      rounded.strengths[k] = static_cast<Other>(strengths[k]);
      rounded.decays[k] = static_cast<Other>(decays[k]);
    }
    return rounded;
  }

  MOTE_HOST_DEVICE ValueAndSlope<Real> operator()(Real r) const {
    ValueAndSlope<Real> sum;
    for (int k = 0; k < 4; ++k) {
      const Real term = strengths[k] * std::exp(-decays[k] * r) / r;
      sum = {sum.value + term, sum.slope - term * (decays[k] + 1 / r)};
    }
    return sum;
  }
};

/// From `inner` on, a polynomial is added that brings the energy and its first two derivatives to zero at the
/// cutoff, as in LAMMPS.
template <class Real>
struct Zbl {
  static constexpr bool is_cheap = false;

  ScreenedNuclei<Real> nuclei;
  Real inner = 0, cutoff = 0;
  Real shift = 0, cubic = 0, quartic = 0;

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2, bool listed) const {
    if (!listed || r2 >= cutoff * cutoff) return {};
    const Real r = std::sqrt(r2);
    const ValueAndSlope<Real> bare = nuclei(r);
    const Real past = r > inner ? r - inner : 0;
    return {bare.value + shift + past * past * past * (cubic + quartic * past),
            -(bare.slope + past * past * (3 * cubic + 4 * quartic * past)) / r};
  }
};

template <class Real>
struct ZblPass : PairPass<Zbl<Real>, Real> {
  static constexpr bool is_always_mixture = true;
};

}  // namespace mote
