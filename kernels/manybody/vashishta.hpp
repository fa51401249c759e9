// This is the potential of Vashishta, Kalia, Rino & Ebbsjo (1990), with LAMMPS's parameters. Its pairs reach
// several times as far as its triplets, so they are a pair term of their own.
#pragma once

#include "kernels/math/value_and_slope.hpp"
#include "kernels/pair/pair_pass.hpp"

namespace mote {

/// U = steric / r^eta + charges exp(-r / lambda1) / r - dipole exp(-r / lambda4) / r^4 - dispersion / r^6
template <class Real>
struct VashishtaPair {
  Real steric, eta, charges, per_lambda1, dipole, per_lambda4, dispersion;

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    const Real per_r = reciprocal_sqrt(r2);
    const Real r = r2 * per_r;
    const Real per_r2 = per_r * per_r;
    const Real core = steric * std::exp(eta * std::log(per_r));
    const Real coulomb = charges * exponential(-r * per_lambda1) * per_r;
    const Real induced = dipole * exponential(-r * per_lambda4) * per_r2 * per_r2;
    const Real dispersed = dispersion * per_r2 * per_r2 * per_r2;
    return {core + coulomb - induced - dispersed,
            (eta * core + coulomb * (1 + r * per_lambda1) - induced * (4 + r * per_lambda4) - 6 * dispersed) *
                per_r2};
  }
};

template <class Real>
struct VashishtaPass : PairPass<Smoothed<VashishtaPair<Real>, Real>, Real> {
  static constexpr bool is_always_mixture = true;
};

/// The parameters are for a centre and two neighbours. A bond's `gamma` and `r0` are in the entry (i, j, j).
template <class Real>
struct VashishtaTriplet {
  Real big_b, gamma, r0, big_c, cosine0;

  MOTE_HOST_DEVICE Real cutoff() const { return r0; }

  MOTE_HOST_DEVICE ValueAndSlope<Real> bending(Real cosine) const {
    const Real x = cosine - cosine0;
    const Real softening = 1 / (1 + big_c * x * x);
    return {big_b * x * x * softening, 2 * big_b * x * softening * softening};
  }

  /// See Tersoff::energy_of().
  template <class Around>
  MOTE_HOST_DEVICE static Real energy_of(const Around& around) {
    Real energy = 0;
    for (int32_t j = 0; j < around.count; ++j) {
      const VashishtaTriplet& bond = around.parameters(j, j);
      const Vec3<Real> to_j = around.offset(j);
      const Real r = std::sqrt(norm2(to_j));
      if (!(r < bond.r0)) continue;
      const Real gap = 1 / (r - bond.r0);
      Vec3<Real> gradient;
      for (int32_t k = 0; k < around.count; ++k) {
        const VashishtaTriplet& other = around.parameters(k, k);
        const Vec3<Real> to_k = around.offset(k);
        const Real s = std::sqrt(norm2(to_k));
        if (k == j || !(s < other.r0)) continue;
        const Real half_decay = std::exp(bond.gamma * gap + other.gamma / (s - other.r0)) / 2;
        const Real cosine = dot(to_j, to_k) / (r * s);
        ValueAndSlope<Real> triplet;
        triplet.add(half_decay, around.parameters(j, k).bending(cosine));
        triplet.add(half_decay, around.parameters(k, j).bending(cosine));
        const Real fall = triplet.value * bond.gamma * gap * gap + triplet.slope * cosine / r;
        const Vec3<Real> for_j = to_k * (triplet.slope / (r * s)) - to_j * (fall / r);
        // The other half of the triplet comes when j and k have changed places.
        energy += triplet.value / 2;
        gradient += for_j;
        if constexpr (Around::wants_terms) around.add_triplet(j, k, triplet.value / 2, for_j, {});
      }
      around.add_gradient(j, gradient);
    }
    return energy;
  }
};

}  // namespace mote
