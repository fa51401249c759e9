// NEP's radial descriptors and forces. Each particle gathers its own.
#pragma once

#include "kernels/learned/nep/nep_centers.hpp"

namespace mote {

/// It also picks out the angular neighbours, and clears the forces.
template <class Real>
struct DescribeRadial {
  using Sums = std::array<Real, nep_most_terms>;
  NepCenters<Real> centers;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const NepBasis<Real>& radial = centers.radial;
    centers.scattered.forces[i] = {};
    // A thread takes the first group in registers, since most models have no other.
    std::array<Real, nep_group> first{};
    for (int32_t row = nep_group; row < radial.functions; ++row) centers.descriptor(i, row) = 0;
    // Neighbours of one element share their coefficients, so a run of them is summed term by term.
    Sums sums{};
    int32_t pair = -1;
    int32_t picks = 0;
    const int32_t first_pair = centers.first_pair_of(i);
    centers.near.for_each(i, [&](int32_t slot, const Neighbor<Real>& neighbor) {
      const int32_t own_pair = first_pair + neighbor.element;
      if (centers.angular.reaches(own_pair, neighbor.r))
        centers.angular_slots[centers.near.place(i, picks++)] = static_cast<uint16_t>(slot);
      if (!radial.reaches(own_pair, neighbor.r)) return;
      if (own_pair != pair && pair >= 0) end_run(i, pair, sums, first);
      pair = own_pair;
      ChebyshevTerms<Real> terms(neighbor.r, radial.per_cutoffs[pair]);
      for_each_term([&](int k) { sums[k] = std::fma(terms.next().value, terms.cutoff(), sums[k]); });
    });
    if (pair >= 0) end_run(i, pair, sums, first);
    centers.angular_counts[i] = picks;
    repeat<nep_group, true>([&](int n) {
      if (n < radial.functions) centers.descriptor(i, n) = first[n];
    });
  }

  template <class Visit>
  MOTE_HOST_DEVICE void for_each_term(const Visit& visit) const {
    MOTE_UNROLL
    for (int k = 0; k < nep_most_terms; ++k) {
      if (k == centers.radial.terms) break;
      visit(k);
    }
  }

  MOTE_HOST_DEVICE void end_run(int32_t i, int32_t pair, Sums& sums,
                                std::array<Real, nep_group>& first) const {
    const auto add_group = [&](int32_t group, std::array<Real, nep_group>& totals) {
      const NepSeries<Real> series = centers.radial.series_of(pair, group);
      for_each_term([&](int k) {
        const std::array<Real, nep_group> own = series[k];
        repeat<nep_group, true>([&](int n) { totals[n] = std::fma(own[n], sums[k], totals[n]); });
      });
    };
    add_group(0, first);
    for (int32_t group = 1; group < centers.radial.groups; ++group) {
      std::array<Real, nep_group> totals{};
      add_group(group, totals);
      repeat<nep_group, true>([&](int n) {
        if (group * nep_group + n < centers.radial.functions)
          centers.descriptor(i, group * nep_group + n) += totals[n];
      });
    }
    for_each_term([&](int k) { sums[k] = 0; });
  }
};

/// A centre's energy changes with a neighbour's distance as one series does, whatever the number of radial
/// functions. This works out that series for each element of neighbour.
template <class Real>
struct ContractRadial {
  NepCenters<Real> centers;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const NepBasis<Real>& radial = centers.radial;
    const int32_t first_pair = centers.first_pair_of(i);
    for (int32_t group = 0; group < radial.groups; ++group) {
      std::array<Real, nep_group> slopes{};
      repeat<nep_group, true>([&](int n) {
        if (group * nep_group + n < radial.functions)
          slopes[n] = centers.descriptor(i, group * nep_group + n);
      });
      for (int32_t element = 0; element < centers.near.elements; ++element) {
        const NepSeries<Real> series = radial.series_of(first_pair + element, group);
        for (int32_t quad = 0; quad < radial.quads(); ++quad) {
          NepQuad<Real>& stored = centers.contracted_for(i, element)[quad * centers.held];
          NepQuad<Real> sums = group == 0 ? NepQuad<Real>{} : stored;
          repeat<4, true>([&](int k) {
            if (4 * quad + k >= radial.terms) return;
            const std::array<Real, nep_group> own = series[4 * quad + k];
            repeat<nep_group, true>([&](int n) { sums.of[k] = std::fma(slopes[n], own[n], sums.of[k]); });
          });
          stored = sums;
        }
      }
    }
  }
};

/// Returns a pair's repulsion, with the slopes of the neighbour's radial energy added, and of the particle's
/// own if that is wanted.
template <bool WithOwn, class Real>
MOTE_HOST_DEVICE ValueAndSlope<Real> nep_pair(const NepCenters<Real>& centers, int32_t i, int32_t element,
                                              const Neighbor<Real>& neighbor) {
  const int32_t pair = element * centers.near.elements + neighbor.element;
  ValueAndSlope<Real> found;
  if (neighbor.r < centers.repulsion_reach)
    found.add(WithOwn ? 1 : Real{0.5}, centers.repulsions[pair](neighbor.r));
  if (!centers.radial.reaches(pair, neighbor.r)) return found;
  const NepQuad<Real>* const own = centers.contracted_for(i, neighbor.element);
  const NepQuad<Real>* const other = centers.contracted_for(neighbor.index, element);
  // All the loads come first, so that their waits overlap.
  std::array<std::array<NepQuad<Real>, 2>, nep_most_terms / 4> both{};
  repeat<nep_most_terms / 4, true>([&](int quad) {
    if (quad < centers.radial.quads())
      both[quad] = {WithOwn ? own[quad * centers.held] : NepQuad<Real>{}, other[quad * centers.held]};
  });
  ChebyshevTerms<Real> terms(neighbor.r, centers.radial.per_cutoffs[pair]);
  ValueAndSlope<Real> sum;
  MOTE_UNROLL
  for (int k = 0; k < nep_most_terms; ++k) {
    if (k == centers.radial.terms) break;
    sum.add(both[k / 4][0].of[k % 4] + both[k / 4][1].of[k % 4], terms.next());
  }
  found.slope += terms.function_of(sum).slope;
  return found;
}

/// Gathers the radial forces and the repulsion from both ends of each pair, and adds the angular forces.
template <class Real>
struct GatherNepForces {
  NepCenters<Real> centers;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    EnergyVirial<Real> own = centers.scattered.energy_virials[i];
    const int32_t element = centers.near.element_of(i);
    Vec3<Real> force;
    centers.near.for_each(i, [&](int32_t /*slot*/, const Neighbor<Real>& neighbor) {
      const ValueAndSlope<Real> pair = nep_pair<true>(centers, i, element, neighbor);
      const Vec3<Real> pull = neighbor.offset * (pair.slope * neighbor.per_r);
      force += pull;
      own.energy += pair.value / 2;
      own.add_virial(neighbor.offset, pull * Real{-0.5});
    });
    // The angular slots go no further, and only a system that has collapsed has so many.
    if (centers.near.counts[i] > 0xffff) own.energy = not_a_number<Real>();
    output.store(i, centers.scattered.added_to(force, i, own.energy), own);
  }
};

template <class Real>
struct GatherNepHeatShares {
  NepCenters<Real> centers;
  HeatShares shares;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    EnergyVirial<Real> own{centers.scattered.energy_virials[i].energy};
    const int32_t element = centers.near.element_of(i);
    centers.near.for_each(i, [&](int32_t /*slot*/, const Neighbor<Real>& neighbor) {
      const ValueAndSlope<Real> pair = nep_pair<false>(centers, i, element, neighbor);
      own.energy += pair.value;
      own.add_virial(neighbor.offset, neighbor.unit() * -pair.slope);
    });
    shares.gathered[i] += own.template as<double>();
  }
};

}  // namespace mote
