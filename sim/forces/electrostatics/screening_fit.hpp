// Makes the polynomials of a Screening.
#pragma once

#include <numbers>

#include "kernels/electrostatics/screening.hpp"

namespace mote {

/// The polynomial through a function's values at Chebyshev's nodes in [-1, 1], highest power first.
template <class Real, class Function>
typename Screening<Real>::Series chebyshev_fit(const Function& function, int terms = Screening<Real>::terms) {
  using Powers = std::array<long double, Screening<Real>::terms + 1>;
  Powers sum{};
  Powers before{0, 1};
  Powers present{1};
  for (int degree = 0; degree < terms; ++degree) {
    long double weight = 0;
    for (int node = 0; node < terms; ++node) {
      const long double angle = std::numbers::pi_v<long double> * (node + 0.5L) / terms;
      weight += function(std::cos(angle)) * std::cos(degree * angle) * (degree == 0 ? 1 : 2) / terms;
    }
    for (int power = 0; power <= terms; ++power) {
      sum[power] += weight * present[power];
      before[power] = (power > 0 ? 2 * present[power - 1] : 0) - before[power];
    }
    std::swap(before, present);
  }
  typename Screening<Real>::Series series{};
  for (int power = 0; power < terms; ++power) series.rbegin()[power] = static_cast<Real>(sum[power]);
  return series;
}

/// The energy is q q (1 / r + k r^2 - c), and zero at the cutoff. `contrast` is epsilon_rf over the
/// dielectric.
template <class Real>
Screening<Real> reaction_field_screening(double contrast, double cutoff) {
  const double k = (contrast - 1) / (2 * contrast + 1) / std::pow(cutoff, 3);
  Screening<Real> screening{static_cast<Real>(square(cutoff)), static_cast<Real>(2 / square(cutoff))};
  screening.scaled_below = 1;
  screening.energy.back() = static_cast<Real>(1 / cutoff + k * square(cutoff) / 2);
  screening.energy.rbegin()[1] = static_cast<Real>(-k * square(cutoff) / 2);
  screening.force_over_r.back() = static_cast<Real>(2 * k);
  return screening;
}

}  // namespace mote
