// Stillinger and Weber's angular term is a quadratic in the cosine. So its sum over a centre's other bonds
// follows from three moments of their directions, and a force takes two passes over pairs and none over
// triplets.
#pragma once

#include "kernels/forces/heat_shares.hpp"
#include "kernels/manybody/stillinger_weber.hpp"
#include "kernels/pair/near_lists.hpp"

namespace mote {

/// Holds the sums of g, g u and g u (x) u over a centre's bonds to one element, with decays g and directions
/// u.
template <class Real>
struct alignas(16) BondMoments {
  Real zeroth = 0;
  Vec3<Real> first;
  Vec3<Real> diagonal, off_diagonal;  ///< The second is xy, xz and yz.
  /// Leaving a gap unwritten would make a GPU read the memory first, which takes eight times as long.
  std::array<Real, 2> padding{};

  MOTE_HOST_DEVICE void add(Real decay, Vec3<Real> u) {
    const Vec3<Real> weighted = u * decay;
    zeroth += decay;
    first += weighted;
    diagonal += Vec3<Real>{weighted.x * u.x, weighted.y * u.y, weighted.z * u.z};
    off_diagonal += Vec3<Real>{weighted.x * u.y, weighted.x * u.z, weighted.y * u.z};
  }

  MOTE_HOST_DEVICE Vec3<Real> second_along(Vec3<Real> u) const {
    const Vec3<Real> off = off_diagonal;
    return {dot({diagonal.x, off.x, off.y}, u), dot({off.x, diagonal.y, off.z}, u),
            dot({off.y, off.z, diagonal.z}, u)};
  }
};

template <class Real>
struct BondedCenters {
  NearLists<Real> near;
  const StillingerWeber<Real>* triplets;
  BondMoments<Real>* moments;  ///< For each centre and element.

  MOTE_HOST_DEVICE const StillingerWeber<Real>& of(int32_t center, int32_t j, int32_t k) const {
    return triplets[(center * near.elements + j) * near.elements + k];
  }
  MOTE_HOST_DEVICE BondMoments<Real>& moments_of(int32_t i, int32_t element) const {
    return moments[static_cast<size_t>(i) * near.elements + element];
  }

  /// One bond's part of a centre's energy, and the gradient of all that energy for its offset.
  struct Part {
    Real energy = 0;
    Vec3<Real> gradient;
  };

  /// `moments_for` gives the centre's moments for an element.
  template <bool Mixture, class Moments>
  MOTE_HOST_DEVICE Part part(int32_t center, const Neighbor<Real>& bond, const Moments& moments_for) const {
    const StillingerWeber<Real>& pair = Mixture ? of(center, bond.element, bond.element) : *triplets;
    if (bond.r >= pair.cutoff()) return {};
    const Vec3<Real> u = bond.unit();
    const ValueAndSlope<Real> decay = pair.decay(bond.r);
    Real others = 0;
    Vec3<Real> turn;
    for (int32_t element = 0; element < (Mixture ? near.elements : 1); ++element) {
      const BondMoments<Real> sums = moments_for(element);
      const auto bending =
          Mixture ? of(center, bond.element, element).bending_with(of(center, element, bond.element))
                  : pair.bending_with(pair);
      const Vec3<Real> second = sums.second_along(u);
      // The moments hold this bond too, at a cosine of one.
      const Real own = !Mixture || element == bond.element ? decay.value : 0;
      others += bending.c0 * (sums.zeroth - own) + bending.c1 * (dot(sums.first, u) - own) +
                bending.c2 * (dot(second, u) - own);
      turn += scale_add(2 * bending.c2, second, sums.first * bending.c1);
    }
    const ValueAndSlope<Real> half = pair.half_pair(bond.r, bond.per_r);
    turn = turn * (decay.value * bond.per_r);
    return {half.value + decay.value * others / 2,
            scale_add(half.slope + decay.slope * others - dot(turn, u), u, turn)};
  }
};

template <class Real>
struct SumBondMoments {
  BondedCenters<Real> centers;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t center = centers.near.element_of(i);
    for (int32_t element = 0; element < centers.near.elements; ++element) {
      const StillingerWeber<Real> pair = centers.of(center, element, element);
      BondMoments<Real> sums;
      centers.near.for_each(i, [&](int32_t /*slot*/, const Neighbor<Real>& bond) {
        if (bond.element == element && bond.r < pair.cutoff())
          sums.add(pair.decay(bond.r).value, bond.unit());
      });
      centers.moments_of(i, element) = sums;
    }
  }
};

/// Each particle works out both ends of its bonds, so nothing is scattered.
template <class Real, bool Mixture>
struct GatherBondForces {
  BondedCenters<Real> centers;
  Real* energies;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t center = Mixture ? centers.near.element_of(i) : 0;
    const BondMoments<Real> first = centers.moments_of(i, 0);
    Vec3<Real> force;
    EnergyVirial<Real> energy_virial;
    centers.near.for_each(i, [&](int32_t /*slot*/, const Neighbor<Real>& bond) {
      const auto [energy, gradient] = centers.template part<Mixture>(center, bond, [&](int32_t element) {
        return element == 0 ? first : centers.moments_of(i, element);
      });
      const auto of_other = [&](int32_t element) { return centers.moments_of(bond.index, element); };
      force += gradient - centers
                              .template part<Mixture>(
                                  bond.element, {bond.offset * -1, i, center, bond.r, bond.per_r}, of_other)
                              .gradient;
      energy_virial.energy += energy;
      energy_virial.add_virial(bond.offset, gradient * -1);
    });
    energies[i] = energy_virial.energy;
    output.store(i, force, energy_virial);
  }
};

template <class Real>
struct ScatterBondHeatShares {
  BondedCenters<Real> centers;
  HeatShares shares;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    Real sum = 0;
    centers.near.for_each(i, [&](int32_t /*slot*/, const Neighbor<Real>& bond) {
      const auto [energy, gradient] = centers.template part<true>(
          centers.near.element_of(i), bond, [&](int32_t element) { return centers.moments_of(i, element); });
      sum += energy;
      if (!(gradient == Vec3<Real>{})) shares.scatter(bond.index, bond.offset, gradient);
    });
    if (static_cast<size_t>(i) < shares.gathered.size())
      shares.gathered[i].energy += static_cast<double>(sum);
  }
};

}  // namespace mote
