// The Coulomb energy within the cutoff is q q (1 / r - S), where S is the potential of a smooth cloud of
// charge. As a polynomial in r^2 it needs no table, exponential or branch.
#pragma once

#include <algorithm>
#include <array>
#include <limits>

#include "kernels/forces/pair_result.hpp"
#include "kernels/math/portable.hpp"

namespace mote {

template <class Real>
struct Screening {
  static constexpr int terms = sizeof(Real) == sizeof(float) ? 12 : 24;
  static constexpr int brief_terms = 6;    ///< Enough for the force at the usual accuracies.
  using Series = std::array<Real, terms>;  ///< In 2 r^2 / cutoff^2 - 1, highest power first.

  Real cutoff2 = 0, per_r2 = 0;
  Series energy{}, force_over_r{};
  /// A reaction field ends at the cutoff, and sets this to 1. Otherwise distant pairs are counted elsewhere.
  Real scaled_below = -std::numeric_limits<Real>::infinity();

  /// Returns the share of q q / r to add for a special pair beyond the cutoff. As in GROMACS, a scaled pair
  /// keeps its share at any distance. A factor above 1 is a pair of its own on top of an ordinary one.
  MOTE_HOST_DEVICE Real share_beyond(Real factor) const {
    return factor - (factor < scaled_below ? Real{0} : Real{1});
  }

  bool is_brief() const {
    return std::all_of(force_over_r.begin(), force_over_r.end() - brief_terms,
                       [](Real term) { return term == 0; });
  }

  template <int Terms>
  MOTE_HOST_DEVICE static Real sum(const Series& series, Real x) {
    Real total = series[terms - Terms];
    MOTE_UNROLL
    for (int k = terms - Terms + 1; k < terms; ++k) total = std::fma(total, x, series[k]);
    return total;
  }

  template <bool Brief = false>
  MOTE_HOST_DEVICE PairResult<Real> at(Real r2) const {
    const Real x = std::fma(r2, per_r2, Real{-1});
    return {sum<terms>(energy, x), sum<(Brief ? brief_terms : terms)>(force_over_r, x)};
  }
};

}  // namespace mote
