// This is the potential of Tersoff (1988), with LAMMPS's parameters for mixtures.
#pragma once

#include "kernels/manybody/zbl.hpp"

namespace mote {

/// The parameters are for a centre i, its bonded neighbour j, and an atom k that weakens that bond. Those of
/// a pair (i, j) are in the entry (i, j, j).
template <class Real>
struct Tersoff {
  Real m, gamma, lambda3, c, d, cosine0, n, beta, lambda2, big_b, big_r, big_d, lambda1, big_a;

  using Sloped = ValueAndSlope<Real>;

  MOTE_HOST_DEVICE Real cutoff() const { return big_r + big_d; }

  MOTE_HOST_DEVICE Sloped taper(Real r) const {
    if (r <= big_r - big_d) return {1, 0};
    const Vec3<Real> turned = on_unit_circle((r - big_r) / (2 * big_d));
    return {(1 - turned.y) / 2, -static_cast<Real>(half_turn) * turned.x / (4 * big_d)};
  }

  /// The usual form, 1 + c^2 / d^2 - c^2 / (d^2 + x^2), would cancel to six digits for carbon.
  MOTE_HOST_DEVICE Sloped angular(Real cosine) const {
    const Real x = cosine - cosine0;
    const Real below = d * d + x * x;
    return {gamma * (1 + square(c * x / d) / below), 2 * gamma * x * square(c / below)};
  }

  MOTE_HOST_DEVICE Sloped radial(Real difference) const {
    const Real x = lambda3 * difference;
    const Real exponent = m == 3 ? x * x * x : x;
    constexpr Real limit = 69;
    if (exponent > limit) return {std::exp(limit), 0};
    const Real value = std::exp(exponent);
    return {value, value * lambda3 * (m == 3 ? 3 * x * x : 1)};
  }

  /// The bond order (1 + (beta zeta)^n)^(-1 / 2n) is taken in logarithms, since n may be 23.
  MOTE_HOST_DEVICE Sloped bond_order(Real zeta) const {
    if (!(beta * zeta > Real(1e-30))) return {1, 0};
    const Real power = n * std::log(beta * zeta);
    const Real small = std::exp(-std::abs(power));
    const Real order = std::exp(-((power > 0 ? power : 0) + std::log1p(small)) / (2 * n));
    return {order, -order * (power > 0 ? 1 : small) / (2 * zeta * (1 + small))};
  }

  /// Returns the share of half a bond's energy that is kept, which here is all.
  MOTE_HOST_DEVICE static Real blend_with_core(Real /*r*/, Sloped& /*half_bond*/) { return 1; }

  /// Calls visit(k, term, its gradient for j, its gradient for k) for each term of the bond j's zeta.
  template <class Around, class Visit>
  MOTE_HOST_DEVICE static void for_each_rival(const Around& around, int32_t j, Real r, Visit visit) {
    const Vec3<Real> along_j = around.offset(j) * (1 / r);
    for (int32_t k = 0; k < around.count; ++k) {
      const Tersoff& triplet = around.parameters(j, k);
      const Real s = std::sqrt(norm2(around.offset(k)));
      if (k == j || !(s < triplet.cutoff())) continue;
      const Vec3<Real> along_k = around.offset(k) * (1 / s);
      const Real cosine = dot(along_j, along_k);
      const Sloped f = triplet.taper(s);
      const Sloped g = triplet.angular(cosine);
      const Sloped e = triplet.radial(r - s);
      const Real by_cosine = f.value * g.slope * e.value;
      const Real by_r = f.value * g.value * e.slope;
      visit(k, f.value * g.value * e.value, along_j * by_r + (along_k - along_j * cosine) * (by_cosine / r),
            along_k * (f.slope * g.value * e.value - by_r) + (along_j - along_k * cosine) * (by_cosine / s));
    }
  }

  /// Returns the centre's energy, and adds its gradient with respect to each neighbour's offset. If `around`
  /// wants them, it is also given each bond's term, and the gradients from each third atom.
  template <class Around>
  MOTE_HOST_DEVICE static Real energy_of(const Around& around) {
    Real energy = 0;
    for (int32_t j = 0; j < around.count; ++j) {
      const auto& pair = around.parameters(j, j);
      const Real r = std::sqrt(norm2(around.offset(j)));
      if (!(r < pair.cutoff())) continue;
      Real zeta = 0;
      Vec3<Real> zeta_gradient;
      for_each_rival(around, j, r, [&](int32_t /*k*/, Real term, Vec3<Real> for_j, Vec3<Real> /*for_k*/) {
        zeta += term;
        zeta_gradient += for_j;
      });
      const Sloped order = pair.bond_order(zeta);
      const Sloped f = pair.taper(r);
      const Real repulsion = pair.big_a * std::exp(-pair.lambda1 * r) / 2;
      const Real attraction = pair.big_b * std::exp(-pair.lambda2 * r) / 2;
      const Real bond = repulsion - order.value * attraction;
      Sloped own{f.value * bond, f.slope * bond + f.value * (pair.lambda2 * order.value * attraction -
                                                             pair.lambda1 * repulsion)};
      const Real by_zeta = -f.value * attraction * order.slope * pair.blend_with_core(r, own);
      energy += own.value;
      around.add_gradient(j, around.offset(j) * (own.slope / r) + zeta_gradient * by_zeta);
      if constexpr (Around::wants_terms) around.add_pair(j, own.value, own.slope / r);
      for_each_rival(around, j, r,
                     [&](int32_t k, Real /*term*/, [[maybe_unused]] Vec3<Real> for_j, Vec3<Real> for_k) {
                       around.add_gradient(k, for_k * by_zeta);
                       if constexpr (Around::wants_terms)
                         around.add_triplet(j, k, 0, for_j * by_zeta, for_k * by_zeta);
                     });
    }
    return energy;
  }
};

/// A Fermi function hands each bond over to the repulsion of its nuclei (Devanathan et al. 1998).
template <class Real>
struct TersoffZbl : Tersoff<Real> {
  Real middle, sharpness;
  ScreenedNuclei<Real> nuclei;

  MOTE_HOST_DEVICE Real blend_with_core(Real r, ValueAndSlope<Real>& half_bond) const {
    const Real core = 1 / (1 + std::exp(sharpness * (r - middle)));
    const Real rise = sharpness * core * (1 - core);
    half_bond = half_bond * ValueAndSlope<Real>{1 - core, rise};
    half_bond.add(Real{0.5}, nuclei(r) * ValueAndSlope<Real>{core, -rise});
    return 1 - core;
  }
};

}  // namespace mote
