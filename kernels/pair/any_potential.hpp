// Pair potentials share one kernel, which branches the same way in every thread.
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

  MOTE_HOST_DEVICE PairResult<Real> evaluate(int32_t place, Real r2) const {
    if constexpr (sizeof...(Rest) > 0) {
      if (place > 0) return rest.evaluate(place - 1, r2);
    }
    return first(r2);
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

  MOTE_HOST_DEVICE PairResult<Real> operator()(Real r2) const { return choice.evaluate(place, r2); }
};

template <class Real>
using AnyPotentialPass = PairPass<Smoothed<AnyPotential<Real>, Real>, Real>;

}  // namespace mote
