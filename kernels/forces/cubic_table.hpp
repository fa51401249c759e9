// A table gives a function at evenly spaced points, with one cubic between each two.
#pragma once

#include "kernels/forces/pair_result.hpp"

namespace mote {

/// The cubic is c0 + c1 p + c2 p^2 + c3 p^3, with p from 0 to 1 over an interval. It is one load on a GPU.
template <class Real>
struct alignas(16) Cubic {
  Real c0, c1, c2, c3;

  MOTE_HOST_DEVICE Real value(Real p) const { return std::fma(std::fma(std::fma(c3, p, c2), p, c1), p, c0); }
  MOTE_HOST_DEVICE Real slope(Real p) const { return std::fma(std::fma(3 * p, c3, 2 * c2), p, c1); }
};

template <class Real>
struct TablePlace {
  int32_t interval;
  Real share;
};

template <class Real>
struct TableAxis {
  Real per_step;
  int32_t intervals;

  /// An x past the end of the table is clamped to that end.
  MOTE_HOST_DEVICE TablePlace<Real> locate(Real x) const {
    const Real steps = x * per_step;
    const Real last = static_cast<Real>(intervals - 1);
    const Real whole = std::floor(steps < last ? steps > 0 ? steps : 0 : last);
    const Real share = steps - whole;
    return {static_cast<int32_t>(whole), share < 1 ? share : 1};
  }
};

/// Interpolates a pair energy in a table. A pair closer than its first point is a blow-up.
template <class Real>
struct Tabulated {
  const Cubic<Real>* cubics;
  TableAxis<Real> axis;
  Real first;

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    const Real r = std::sqrt(r2);
    if (r < first) return {not_a_number<Real>(), not_a_number<Real>()};
    const TablePlace<Real> place = axis.locate(r - first);
    const Cubic<Real> cubic = cubics[place.interval];
    return {cubic.value(place.share), r > 0 ? -cubic.slope(place.share) * axis.per_step * reciprocal(r) : 0};
  }
};

}  // namespace mote
