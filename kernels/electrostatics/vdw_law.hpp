// The Lennard-Jones forces that are worked out together with those of the charges.
#pragma once

#include "kernels/electrostatics/screening.hpp"
#include "kernels/pair/vdw_switch.hpp"

namespace mote {

template <class Real>
struct alignas(2 * sizeof(Real)) VdwPair : LennardJones<Real> {};

/// `energy_switch` is CHARMM's, or none. `force_switch` is GROMACS's, and is quicker than as `any_switch`.
enum class VdwEnding { cut, force_switch, energy_switch, any_switch };

template <class Real>
struct VdwLaw {
  const VdwPair<Real>* table = nullptr;
  int32_t types = 1;  ///< The table has this many squared.
  VdwEnding ending = VdwEnding::cut;
  Real cutoff2 = 0;
  Real shift6 = 0;                         ///< cutoff^-6 if the energy is shifted, or else zero.
  Real switch2 = 0, per_switch_width = 0;  ///< The energy switch begins at the cutoff if there is none.
  VdwSwitch<Real> any_switch;
  std::array<Real, 4> force_switch{};  ///< The cubic and quartic of any_switch, as multiples of each power.

  /// The loops for `cut` and `force_switch` are brief: they are in float, with a short screening and one
  /// cutoff for both forces. The other two serve in their place.
  VdwEnding quickest_ending(const Screening<Real>& screening) const {
    if (std::is_same_v<Real, float> && screening.is_brief() && cutoff2 == screening.cutoff2) return ending;
    return ending == VdwEnding::cut || ending == VdwEnding::energy_switch ? VdwEnding::energy_switch
                                                                          : VdwEnding::any_switch;
  }

  /// Returns the energy, and the force over r added to `other`. It does not heed the cutoff.
  template <VdwEnding Ending>
  MOTE_HOST_DEVICE PairResult<Real> at(LennardJones<Real> pair, Real r2, Real inverse, Real other) const {
    if constexpr (Ending == VdwEnding::any_switch) {
      const PairResult<Real> switched = any_switch(pair, r2, inverse);
      return {switched.energy, switched.force_over_r + other};
    }
    const Real inverse2 = inverse * inverse;
    const Real inverse4 = inverse2 * inverse2;
    const Real inverse6 = inverse4 * inverse2;
    const Real inverse8 = inverse4 * inverse4;
    if constexpr (Ending == VdwEnding::force_switch) {
      const Real beyond = std::fma(r2, inverse, -any_switch.from);
      const Real t = beyond > 0 ? beyond : 0;
      const Real lever = t * t * inverse;
      const Real twelve = std::fma(lever, std::fma(force_switch[1], t, force_switch[0]), inverse8 * inverse6);
      const Real six = std::fma(lever, std::fma(force_switch[3], t, force_switch[2]), inverse8);
      return {any_switch(pair, r2, inverse).energy,
              std::fma(pair.repulsion, twelve, std::fma(-pair.attraction, six, other))};
    }
    const Real energy = pair.energy_at(inverse6) - pair.energy_at(shift6);
    const Real push = std::fma(pair.repulsion, inverse6, -pair.attraction);
    if constexpr (Ending == VdwEnding::cut) return {energy, std::fma(inverse8, push, other)};
    const Real left = r2 > switch2 ? (cutoff2 - r2) * per_switch_width : 1;
    const Real factor = left * left * (3 - 2 * left);
    const Real slope = pair.energy_at(inverse6) * left * (1 - left) * (12 * per_switch_width);
    return {energy * factor, std::fma(inverse8 * push, factor, slope + other)};
  }
};

}  // namespace mote
