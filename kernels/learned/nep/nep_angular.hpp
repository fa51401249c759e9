// NEP's angular descriptors, and the forces that each centre scatters for them.
#pragma once

#include "kernels/learned/nep/nep_centers.hpp"

namespace mote {

/// The harmonics go up to degree L, which may be more than the model's.
template <class Real, int L>
struct DescribeAngular {
  using Moments = NepMoments<Real, L>;
  using Y = typename Moments::Y;
  NepCenters<Real> centers;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    for (int32_t group = 0; group < centers.angular.groups; ++group) {
      std::array<Moments, nep_group> moments{};
      centers.for_each_angular(i, [&](const Neighbor<Real>& neighbor, int32_t pair) {
        const auto functions = centers.angular.at(pair, group, neighbor.r);
        const typename Y::Values harmonics = Y(neighbor.unit()).values();
        repeat<nep_group, L == 4>([&](int n) {
          MOTE_UNROLL
          for (int k = 0; k < Y::count; ++k)
            moments[n].sums[k] = std::fma(functions[n].value, harmonics[k], moments[n].sums[k]);
        });
      });
      repeat<nep_group, L == 4>([&](int n) { store(i, group * nep_group + n, moments[n]); });
    }
  }

  MOTE_HOST_DEVICE void store(int32_t i, int32_t function, const Moments& moments) const {
    MOTE_UNROLL
    for (int k = 0; k < Y::count; ++k) centers.moment(i, function * Y::count + k) = moments.sums[k];
    const auto descriptors = moments.describe();
    MOTE_UNROLL
    for (int k = 0; k < Moments::descriptors; ++k) {
      if (const int32_t row = centers.template angular_row<L>(function, k); row >= 0)
        centers.descriptor(i, row) = descriptors[k];
    }
  }
};

template <class Real, int L>
struct DifferentiateAngular {
  using Moments = NepMoments<Real, L>;
  using Y = typename Moments::Y;
  using Values = typename Y::Values;
  NepCenters<Real> centers;
  HeatShares heat{};  ///< If it has room to scatter, the gradients go there instead of into forces.

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    typename ScatteredForces<Real>::Center center(centers.scattered, i);
    for (int32_t group = 0; group < centers.angular.groups; ++group) {
      std::array<Values, nep_group> slopes;
      repeat<nep_group, L == 4>([&](int n) { slopes[n] = slopes_of(i, group * nep_group + n); });
      centers.for_each_angular(i, [&](const Neighbor<Real>& neighbor, int32_t pair) {
        const Vec3<Real> gradient = gradient_of_moments<L == 4>(
            Y(neighbor.unit()), centers.angular.at(pair, group, neighbor.r), slopes, neighbor.per_r);
        if (heat.scattered.empty()) return center.add(neighbor, gradient);
        heat.scatter(neighbor.index, neighbor.offset, gradient);
      });
    }
    if (heat.scattered.empty()) center.finish(centers.scattered.energy_virials[i].energy);
  }

  MOTE_HOST_DEVICE Values slopes_of(int32_t i, int32_t function) const {
    Moments moments;
    MOTE_UNROLL
    for (int k = 0; k < Y::count; ++k) moments.sums[k] = centers.moment(i, function * Y::count + k);
    std::array<Real, Moments::descriptors> given{};
    MOTE_UNROLL
    for (int k = 0; k < Moments::descriptors; ++k) {
      if (const int32_t row = centers.template angular_row<L>(function, k); row >= 0)
        given[k] = centers.descriptor(i, row);
    }
    return moments.slopes(given);
  }
};

}  // namespace mote
