// This is the potential of Stillinger & Weber (1985), with LAMMPS's parameters for mixtures.
#pragma once

#include "kernels/math/vec3.hpp"

namespace mote {

/// The parameters are for a centre and two neighbours. Those of a pair (i, j) are in the entry (i, j, j).
template <class Real>
struct StillingerWeber {
  Real epsilon, sigma, a, lambda, gamma, cosine0, big_a, big_b, p, q;
  Real margin;  ///< How far the file's `tol` moves the cutoff in from a * sigma.

  MOTE_HOST_DEVICE Real range() const { return a * sigma; }
  MOTE_HOST_DEVICE Real cutoff() const { return range() - margin; }

  /// Returns the centre's energy, and adds its gradient with respect to each neighbour's offset. If
  /// `around` wants them, it is also given each pair's and each triplet's own term.
  template <class Around>
  MOTE_HOST_DEVICE static Real energy_of(const Around& around) {
    Real energy = 0;
    for (int32_t j = 0; j < around.count; ++j) {
      const StillingerWeber& pair = around.parameters(j, j);
      const Vec3<Real> to_j = around.offset(j);
      const Real r = std::sqrt(norm2(to_j));
      if (!(r < pair.cutoff())) continue;
      const Real gap = 1 / (r - pair.range());
      const Real repulsion = pair.big_b * std::pow(pair.sigma / r, pair.p);
      const Real attraction = pair.q == 0 ? 1 : std::pow(pair.sigma / r, pair.q);
      const Real half_scale = pair.big_a * pair.epsilon * std::exp(pair.sigma * gap) / 2;
      energy += half_scale * (repulsion - attraction);
      Real slope = half_scale * ((pair.q * attraction - pair.p * repulsion) / r -
                                 (repulsion - attraction) * pair.sigma * gap * gap);
      if constexpr (Around::wants_terms) around.add_pair(j, half_scale * (repulsion - attraction), slope / r);
      const Real decay = std::exp(pair.gamma * pair.sigma * gap);
      Vec3<Real> gradient;
      for (int32_t k = 0; k < around.count; ++k) {
        const StillingerWeber& other = around.parameters(k, k);
        const Vec3<Real> to_k = around.offset(k);
        const Real s = std::sqrt(norm2(to_k));
        if (k == j || !(s < other.cutoff())) continue;
        const Real decays = decay * std::exp(other.gamma * other.sigma / (s - other.range()));
        const Real cosine = dot(to_j, to_k) / (r * s);
        // Both orders of j and k are averaged, so that the order of a list never matters.
        const StillingerWeber& one = around.parameters(j, k);
        const StillingerWeber& two = around.parameters(k, j);
        const Real first = one.lambda * one.epsilon * (cosine - one.cosine0) * decays;
        const Real second = two.lambda * two.epsilon * (cosine - two.cosine0) * decays;
        const Real triplet = (first * (cosine - one.cosine0) + second * (cosine - two.cosine0)) / 2;
        energy += triplet / 2;
        const Real fall = triplet * pair.gamma * pair.sigma * gap * gap + (first + second) * cosine / r;
        const Vec3<Real> sideways = to_k * ((first + second) / (r * s));
        slope -= fall;
        gradient += sideways;
        // The other half of the triplet comes when j and k have changed places.
        if constexpr (Around::wants_terms)
          around.add_triplet(j, k, triplet / 2, sideways - to_j * (fall / r), {});
      }
      around.add_gradient(j, gradient + to_j * (slope / r));
    }
    return energy;
  }
};

}  // namespace mote
