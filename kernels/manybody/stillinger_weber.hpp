// This is the potential of Stillinger & Weber (1985), with LAMMPS's parameters for mixtures.
#pragma once

#include "kernels/math/value_and_slope.hpp"
#include "kernels/math/vec3.hpp"

namespace mote {

/// The parameters are for a centre and two neighbours. Those of a pair (i, j) are in the entry (i, j, j).
template <class Real>
struct StillingerWeber {
  Real epsilon, sigma, a, lambda, gamma, cosine0, big_a, big_b, p, q;
  Real margin;  ///< How far the file's `tol` moves the cutoff in from a * sigma.

  using Sloped = ValueAndSlope<Real>;

  MOTE_HOST_DEVICE Real range() const { return a * sigma; }
  MOTE_HOST_DEVICE Real cutoff() const { return range() - margin; }

  /// A triplet's energy is the decays of its two bonds times a quadratic in the cosine between them.
  MOTE_HOST_DEVICE Sloped decay(Real r) const {
    const Real gap = reciprocal(r - range());
    const Real value = exponential(gamma * sigma * gap);
    return {value, -value * gamma * sigma * gap * gap};
  }

  MOTE_HOST_DEVICE Sloped half_pair(Real r, Real per_r) const {
    const auto power = [&](Real exponent) {
      return exponent == 4   ? square(square(sigma * per_r))
             : exponent == 0 ? 1
                             : std::pow(sigma * per_r, exponent);
    };
    const Real gap = reciprocal(r - range());
    const Real repulsion = big_b * power(p);
    const Real attraction = power(q);
    const Real scale = big_a * epsilon * exponential(sigma * gap) / 2;
    return {scale * (repulsion - attraction), scale * ((q * attraction - p * repulsion) * per_r -
                                                       (repulsion - attraction) * sigma * gap * gap)};
  }

  /// Holds the coefficients of that quadratic, from the constant up.
  struct Bending {
    Real c0, c1, c2;

    MOTE_HOST_DEVICE Sloped at(Real cosine) const {
      return {c0 + cosine * (c1 + cosine * c2), c1 + 2 * c2 * cosine};
    }
  };

  /// Both orders of the two neighbours are averaged, so that the order of a list never matters.
  MOTE_HOST_DEVICE Bending bending_with(const StillingerWeber& reversed) const {
    const Real one = lambda * epsilon / 2;
    const Real two = reversed.lambda * reversed.epsilon / 2;
    return {one * square(cosine0) + two * square(reversed.cosine0),
            -2 * (one * cosine0 + two * reversed.cosine0), one + two};
  }

  /// Gives `around` each pair's and each triplet's own term, as ShareOutCenters needs. The forces come from
  /// bond_moments.hpp, which visits no triplet.
  template <class Around>
  MOTE_HOST_DEVICE static void energy_of(const Around& around) {
    for (int32_t j = 0; j < around.count; ++j) {
      const StillingerWeber& pair = around.parameters(j, j);
      const Vec3<Real> to_j = around.offset(j);
      const Real r = std::sqrt(norm2(to_j));
      if (!(r < pair.cutoff())) continue;
      const Sloped half = pair.half_pair(r, 1 / r);
      around.add_pair(j, half.value, half.slope / r);
      const Sloped own = pair.decay(r);
      for (int32_t k = 0; k < around.count; ++k) {
        const StillingerWeber& other = around.parameters(k, k);
        const Vec3<Real> to_k = around.offset(k);
        const Real s = std::sqrt(norm2(to_k));
        if (k == j || !(s < other.cutoff())) continue;
        const Real cosine = dot(to_j, to_k) / (r * s);
        const Sloped bending = around.parameters(j, k).bending_with(around.parameters(k, j)).at(cosine) *
                               Sloped{other.decay(s).value, 0};
        const Real turn = own.value * bending.slope / r;
        // The other half of the triplet comes when j and k have changed places.
        around.add_triplet(j, k, own.value * bending.value / 2,
                           to_k * (turn / s) + to_j * ((own.slope * bending.value - turn * cosine) / r), {});
      }
    }
  }
};

}  // namespace mote
