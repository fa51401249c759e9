// Pair potentials share one loop, which branches the same way in every thread. For its plainest steps a GPU
// compiles a loop for each.
#pragma once

#include <type_traits>

#include "kernels/forces/cubic_table.hpp"
#include "kernels/pair/dpd_repulsion.hpp"
#include "kernels/pair/potential_registry.hpp"
#include "kernels/pair/smooth_dispersion.hpp"
#include "kernels/pair/vdw_switch.hpp"

namespace mote {

template <class Real, template <class> class... Potentials>
union PotentialChoice {};

template <class Real, template <class> class First, template <class> class... Rest>
union PotentialChoice<Real, First, Rest...> {
  First<Real> first;
  PotentialChoice<Real, Rest...> rest;

  /// Returns the potential's place in the list.
  template <class Potential>
  int32_t hold(const Potential& potential) {
    if constexpr (std::is_same_v<Potential, First<Real>>) {
      first = potential;
      return 0;
    } else {
      rest = {};
      return 1 + rest.hold(potential);
    }
  }

  template <int Place>
  MOTE_HOST_DEVICE const auto& at() const {
    if constexpr (Place == 0) {
      return first;
    } else {
      return rest.template at<Place - 1>();
    }
  }

  /// Calls visitor(place), with the place as a constant.
  template <int Place = 0, class Visitor>
  MOTE_HOST_DEVICE static auto visit(int32_t place, const Visitor& visitor) {
    if constexpr (Place < sizeof...(Rest)) {
      if (place > Place) return visit<Place + 1>(place, visitor);
    }
    return visitor(std::integral_constant<int, Place>{});
  }
};

template <class Real, class List>
struct ChoiceAmong;

template <class Real, template <class> class... Registered>
struct ChoiceAmong<Real, PotentialList<Registered...>> {
  using Type = PotentialChoice<Real, LennardJones, Tabulated, DpdRepulsion, Registered...,
                               SwitchedLennardJones, SmoothDispersion>;
};

template <class Real>
struct AnyPotential {
  typename ChoiceAmong<Real, RegisteredPotentials>::Type choice{};
  int32_t place = 0;

  template <class Potential>
  static AnyPotential of(const Potential& potential) {
    AnyPotential any;
    any.place = any.choice.hold(potential);
    return any;
  }

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const {
    return choice.visit(place, [&](auto own) { return choice.template at<decltype(own)::value>()(r2); });
  }
};

template <class Real>
struct AnyPotentialPass : PairPass<Smoothed<AnyPotential<Real>, Real>, Real> {
  static constexpr bool has_places = true;

  int32_t place = 0;  ///< That of every pair that interacts.
  bool is_smoothed = false;

  template <template <class> class Potential>
  static AnyPotentialPass for_one() {
    AnyPotentialPass pass;
    pass.place = AnyPotential<Real>::of(Potential<Real>{}).place;
    return pass;
  }

  using Choice = decltype(AnyPotential<Real>::choice);

  /// This gives the bits of add(), with no branch between one pair and the next. A loop that is compiled for
  /// one `Place`, with no smoothing, has no branch at all.
  template <bool Mixture, bool WithEnergyVirial, int Place>
  MOTE_HOST_DEVICE void add_four(PairSum<Real>& sum, const std::array<ListEntry<Real>, 4>& entries) const {
    const auto of = [&](int k) -> decltype(auto) {
      return this->template coefficients_of<Mixture>(entries[k]);
    };
    const auto counts = [&](int k) -> bool { return entries[k].listed & !(entries[k].r2 >= of(k).cutoff2); };
    std::array<PairResult<Real>, 4> pairs{};
    const auto evaluate = [&](auto own) {
      MOTE_UNROLL
      for (int k = 0; k < 4; ++k) {
        const auto& potential = of(k).potential.choice.template at<decltype(own)::value>();
        // Types that do not interact have no table.
        if (!std::is_same_v<decltype(potential), const Tabulated<Real>&> || counts(k))
          pairs[k] = potential(entries[k].r2);
        pairs[k].energy -= of(k).shift;
      }
    };
    if constexpr (Place != any_place) {
      evaluate(std::integral_constant<int, Place>{});
    } else {
      Choice::visit(place, evaluate);
      if (is_smoothed) {
        MOTE_UNROLL
        for (int k = 0; k < 4; ++k) pairs[k] = of(k).smoothed(pairs[k], entries[k].r2);
      }
    }
    MOTE_UNROLL
    for (int k = 0; k < 4; ++k)
      sum.template add<WithEnergyVirial>(
          entries[k].d, {counts(k) ? pairs[k].energy : 0, counts(k) ? pairs[k].force_over_r : 0});
  }
};

}  // namespace mote
