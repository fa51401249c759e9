// Lennard-Jones and the short-range part of Coulomb's law in one sweep. A site's type word is then its charge
// as an integer, whose lowest bits are given over to the type, so the sweep stages no more than any other.
#pragma once

#include "kernels/ops/pair_pass.hpp"
#include "kernels/physics/lennard_jones.hpp"
#include "kernels/physics/screening.hpp"

namespace mote {

template <class Real>
struct alignas(2 * sizeof(Real)) Core : LennardJones<Real> {};

template <class Real>
struct ChargedSum : PairSum<Real> {
  Real vdw = 0;  ///< The tally's energy is Coulomb's alone.
};

template <class Real>
struct ChargedPair {
  PairResult<Real> both;
  Real vdw;
};

/// The brief loop gives the bits of the plain one, where the screening is brief and both cutoffs are equal.
enum class ChargedLoop { plain, switched, brief };

template <class Real, ChargedLoop Loop>
struct ChargedPass : ForcePass<Real> {
  using Sum = ChargedSum<Real>;
  static constexpr bool is_cheap = std::is_same_v<Real, float>;
  static constexpr bool is_always_mixture = true;
  static constexpr bool has_long_lists = true;

  Screening<Real> screening;
  Real charge_unit2 = 0;              ///< Turns the product of two type words into an energy times a length.
  const Core<Real>* cores = nullptr;  ///< (type_mask + 1) squared
  int32_t type_mask = 0;
  Real core_cutoff2 = 0, switch2 = 0, per_switch_width = 0;
  Real shift6 = 0;  ///< cutoff^-6 if the energy is shifted, or else zero.
  std::span<Tally<Real>> vdw_tallies;

  MOTE_HOST_DEVICE const Core<Real>& core_of(const Site<Real>& own, const Site<Real>& other) const {
    return cores[static_cast<uint32_t>((own.type & type_mask) * (type_mask + 1) | (other.type & type_mask))];
  }

  /// The two ends of a pair get the same bits, since the unit is a power of two.
  MOTE_HOST_DEVICE ChargedPair<Real> pair(const Site<Real>& own, const Site<Real>& other, Core<Real> core,
                                          Real r2, bool listed) const {
    const Real inverse = reciprocal_sqrt(r2);
    const Real inverse2 = inverse * inverse;
    const Real inverse6 = inverse2 * inverse2 * inverse2;
    Real vdw = core.energy_at(inverse6) - core.energy_at(shift6);
    Real push = inverse6 * inverse2 * std::fma(core.repulsion, inverse6, -core.attraction);
    if constexpr (Loop == ChargedLoop::switched) {
      const Real left = r2 > switch2 ? (core_cutoff2 - r2) * per_switch_width : 1;
      const Real factor = left * left * (3 - 2 * left);
      push = std::fma(push, factor, core.energy_at(inverse6) * left * (1 - left) * (12 * per_switch_width));
      vdw *= factor;
    }
    constexpr bool is_brief = Loop == ChargedLoop::brief;
    const bool has_charge = listed & (r2 < screening.cutoff2);
    const bool has_core = is_brief ? has_charge : listed & (r2 < core_cutoff2);
    const Real product = static_cast<Real>(own.type) * charge_unit2 * static_cast<Real>(other.type);
    const PairResult<Real> screened = screening.template at<is_brief>(r2);
    const Real core_alone = has_core && !is_brief ? push : 0;
    const Real both =
        std::fma(product, std::fma(inverse, inverse2, -screened.force_over_r), is_brief ? push : core_alone);
    return {{has_charge ? product * (inverse - screened.energy) : 0, has_charge ? both : core_alone},
            has_core ? vdw : 0};
  }

  template <bool Mixture, bool Tallied>
  MOTE_HOST_DEVICE void add(Sum& sum, const ListEntry<Real>& entry) const {
    const ChargedPair<Real> result =
        pair(entry.own, entry.other, core_of(entry.own, entry.other), entry.r2, entry.listed);
    sum.template add<Tallied>(entry.d, result.both);
    if constexpr (Tallied) sum.vdw += result.vdw;
  }

  template <bool Tallied>
  MOTE_HOST_DEVICE void deliver(int32_t i, int32_t replica, const Sum& sum, Real unit) const {
    if (Tallied && !vdw_tallies.empty())
      vdw_tallies[i] = {(this->output.adds_tallies ? vdw_tallies[i].energy : 0) +
                        sum.vdw * this->output.weight / 2};
    ForcePass<Real>::template deliver<Tallied>(i, replica, sum, unit);
  }
};

}  // namespace mote
