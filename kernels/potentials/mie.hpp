#pragma once

#include "kernels/forces/pair_result.hpp"
#include "kernels/forces/pair_style_info.hpp"

namespace mote {

/// U = scale ((sigma / r)^n - (sigma / r)^m)
template <class Real>
struct Mie {
  Real scale, sigma, n, m;

  static PairStyleInfo info() {
    const auto exponent = [](const char* name, const char* help) {
      return PairParameter{name, help, 0, 0, 0, PairParameter::Range::positive, PairParameter::Mean::by_rule};
    };
    return {.key = "mie",
            .title = "Mie",
            .help = "C epsilon ((sigma / r)^n - (sigma / r)^m), with C such that the well is epsilon deep.",
            .parameters = {PairParameter::well_depth(), PairParameter::diameter(),
                           exponent("n", "The repulsive exponent."),
                           exponent("m", "The attractive exponent, below n.")},
            .lammps_names = {"mie/cut"},
            .objection = [](std::span<const double> values) {
              return values[2] > values[3] ? nullptr : "n must be above m";
            }};
  }

  static Mie with(std::span<const double> values, double /*cutoff*/) {
    const double n = values[2];
    const double m = values[3];
    return {static_cast<Real>(values[0] * n / (n - m) * std::pow(n / m, m / (n - m))),
            static_cast<Real>(values[1]), static_cast<Real>(n), static_cast<Real>(m)};
  }

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    const Real inverse2 = reciprocal(r2);
    const Real logarithm = std::log(sigma * sigma * inverse2) / 2;
    const Real repulsion = scale * exponential(n * logarithm);
    const Real attraction = scale * exponential(m * logarithm);
    return {repulsion - attraction, (n * repulsion - m * attraction) * inverse2};
  }
};

}  // namespace mote
