// Bonds and angles have LAMMPS's forms.
#pragma once

#include "kernels/forces/pair_result.hpp"

namespace mote {

enum class BondStyle : int32_t { harmonic, fene, one_four_pair, gromos };

/// harmonic: k (r - r0)^2. fene: -k r0^2 ln(1 - (r / r0)^2) / 2, plus the repulsive part of Lennard-Jones.
/// one_four_pair: the whole of Lennard-Jones, between the ends of a dihedral, less k. gromos: k (r^2 -
/// r0^2)^2.
template <class Real>
struct BondPotential {
  BondStyle style;
  Real k, r0, epsilon, sigma;

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2, bool with_energy) const {
    if (style == BondStyle::harmonic) {
      const Real r = std::sqrt(r2);
      return {k * square(r - r0), r > 0 ? -2 * k * (r - r0) * reciprocal(r) : 0};
    }
    if (style == BondStyle::gromos) return {k * square(r2 - r0 * r0), -4 * k * (r2 - r0 * r0)};
    const Real inverse2 = reciprocal(r2);
    const Real ratio2 = sigma * sigma * inverse2;
    const Real ratio6 = ratio2 * ratio2 * ratio2;
    const PairResult<Real> lj{4 * epsilon * ratio6 * (ratio6 - 1),
                              24 * epsilon * ratio6 * (2 * ratio6 - 1) * inverse2};
    if (style == BondStyle::one_four_pair) return {lj.energy - k, lj.force_over_r};
    const Real slack = 1 - r2 * reciprocal(r0 * r0);
    if (!(slack > 0)) return {not_a_number<Real>(), not_a_number<Real>()};
    const PairResult<Real> bond{with_energy ? -k * r0 * r0 * std::log(slack) / 2 : 0, -k * reciprocal(slack)};
    if (2 * ratio6 > 1 && epsilon > 0)
      return {bond.energy + lj.energy + epsilon, bond.force_over_r + lj.force_over_r};
    return bond;
  }
};

enum class AngleStyle : int32_t { harmonic, cosine, charmm, cosine_squared, restricted };

template <class Real>
struct AngleResult {
  Real energy;
  Vec3<Real> on_first, on_last;
};

/// harmonic: k (theta - theta0)^2. cosine: k (1 + cos theta). charmm adds Urey and Bradley's
/// k_ub (r - r_ub)^2 between the ends to harmonic. cosine_squared: k (cos theta - cos theta0)^2, which
/// restricted divides by sin^2 theta.
template <class Real>
struct AnglePotential {
  AngleStyle style;
  Real k;
  Real rest;  ///< theta0, or for the styles that compare cosines, its cosine.
  Real k_ub, r_ub;

  /// The arms run from the vertex. The cross product keeps a nearly straight angle accurate.
  MOTE_HOST_DEVICE AngleResult<Real> operator()(Vec3<Real> first, Vec3<Real> last) const {
    const Vec3<Real> normal = cross(first, last);
    const Real per_area = norm2(normal) > 0 ? reciprocal_sqrt(norm2(normal)) : 0;
    const Real area = norm2(normal) * per_area;
    Real energy = 0;
    Real torque_by_area = 0;
    if (style == AngleStyle::harmonic || style == AngleStyle::charmm) {
      const Real bend = std::atan2(area, dot(first, last)) - rest;
      energy = k * bend * bend;
      torque_by_area = -2 * k * bend * per_area;
    } else {
      const Real per_lengths = reciprocal_sqrt(norm2(first) * norm2(last));
      const Real cosine = dot(first, last) * per_lengths;
      const Real weight = style == AngleStyle::restricted ? reciprocal(square(area * per_lengths)) : 1;
      const Real lever = style == AngleStyle::restricted ? (1 - cosine * rest) * weight : 1;
      energy = k * (style == AngleStyle::cosine ? 1 + cosine : square(cosine - rest) * weight);
      torque_by_area =
          k * per_lengths * (style == AngleStyle::cosine ? 1 : 2 * (cosine - rest) * weight * lever);
    }
    const AngleResult<Real> bent{energy, cross(first, normal) * (torque_by_area * reciprocal(norm2(first))),
                                 cross(normal, last) * (torque_by_area * reciprocal(norm2(last)))};
    if (k_ub == 0) return bent;
    const PairResult<Real> spring =
        BondPotential<Real>{BondStyle::harmonic, k_ub, r_ub}(norm2(first - last), true);
    const Vec3<Real> push = (first - last) * spring.force_over_r;
    return {energy + spring.energy, bent.on_first + push, bent.on_last - push};
  }
};

}  // namespace mote
