// ACE's passes over the neighbours: one for the moments, and one for the energy's gradients.
#pragma once

#include "kernels/learned/ace/ace_centers.hpp"

namespace mote {

/// Holds the harmonics of one degree alone. For m above zero, the imaginary part follows the real one.
template <int L>
struct HarmonicsOfDegree {
  using All = Harmonics<double, std::max(L, 1)>;
  using Values = std::array<double, 2 * L + 1>;
  All all;

  MOTE_HOST_DEVICE Values values() const {
    Values own{1};
    if constexpr (L > 0) {
      const typename All::Values every = all.values();
      repeat<2 * L + 1, true>([&](int k) { own[k] = every[All::place(L, 0) + k]; });
    }
    return own;
  }

  MOTE_HOST_DEVICE Vec3d gradient(const Values& weights, double along, double per_r) const {
    typename All::Values every{};
    if constexpr (L > 0) repeat<2 * L + 1, true>([&](int k) { every[All::place(L, 0) + k] = weights[k]; });
    return all.template gradient<(L + (L == 0 ? 2 : 0))>(every, along, per_r);
  }
};

template <class Real>
struct SumAceMoments {
  AceCenters<Real> ace;

  MOTE_HOST_DEVICE void operator()(int32_t index) const {
    ace.for_each_group([&](const AceGroup& group, auto l) { sum<decltype(l)::value>(index, group); });
  }

  template <int L>
  MOTE_HOST_DEVICE void sum(int32_t index, const AceGroup& group) const {
    using Y = HarmonicsOfDegree<L>;
    std::array<typename Y::Values, ace_group> sums{};
    ace.for_each_neighbor(ace.first + index, group,
                          [&](int32_t /*slot*/, const Neighbor<double>& neighbor, const auto& functions) {
                            const typename Y::Values values = Y{typename Y::All(neighbor.unit())}.values();
                            repeat<ace_group, true>([&](int n) {
                              repeat<2 * L + 1, true>([&](int k) {
                                sums[n][k] = std::fma(functions[n].value, values[k], sums[n][k]);
                              });
                            });
                          });
    ace.template for_each_moment<L>(index, group, [&](int n, int m, size_t place, double norm) {
      ace.moments[place] = {norm * sums[n][m == 0 ? 0 : 2 * m - 1], m == 0 ? 0 : norm * sums[n][2 * m]};
      ace.slopes[place] = {};
    });
  }
};

template <class Real>
struct DifferentiateAce {
  AceCenters<Real> ace;

  MOTE_HOST_DEVICE void operator()(int32_t index) const {
    ace.for_each_group(
        [&](const AceGroup& group, auto l) { add_gradients<decltype(l)::value>(index, group); });
  }

  template <int L>
  MOTE_HOST_DEVICE void add_gradients(int32_t index, const AceGroup& group) const {
    using Y = HarmonicsOfDegree<L>;
    std::array<typename Y::Values, ace_group> slopes{};
    ace.template for_each_moment<L>(index, group, [&](int n, int m, size_t place, double norm) {
      const Complex slope = ace.slopes[place];
      slopes[n][m == 0 ? 0 : 2 * m - 1] = norm * slope.real;
      if (m > 0) slopes[n][2 * m] = norm * slope.imaginary;
    });
    const int32_t i = ace.first + index;
    ace.for_each_neighbor(i, group,
                          [&](int32_t slot, const Neighbor<double>& neighbor, const auto& functions) {
                            const Vec3d before = ace.centers.at(i, slot).template as<double>();
                            const Vec3d own = gradient_of_moments<true>(Y{typename Y::All(neighbor.unit())},
                                                                        functions, slopes, neighbor.per_r);
                            ace.centers.at(i, slot) = (before + own).template as<Real>();
                          });
  }
};

}  // namespace mote
