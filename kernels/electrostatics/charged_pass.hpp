// One sweep gives Lennard-Jones and the short-range part of Coulomb's law. A packed position's type word is
// then its charge as an integer, whose lowest bits hold the type, so the sweep stages no more than any other.
#pragma once

#include "kernels/electrostatics/screening.hpp"
#include "kernels/electrostatics/vdw_law.hpp"

namespace mote {

template <class Real>
struct ChargedSum : PairSum<Real> {
  Real vdw = 0;  ///< The Lennard-Jones energy. That in `energy_virial` is Coulomb's alone.
};

template <class Real>
struct ChargedPair {
  PairResult<Real> both;
  Real vdw;
};

template <class Real, VdwEnding Ending>
struct ChargedPass : ForcePass<Real> {
  using Sum = ChargedSum<Real>;
  static constexpr bool is_cheap = std::is_same_v<Real, float>;
  static constexpr bool is_always_mixture = true;
  static constexpr bool has_long_lists = true;

  Screening<Real> screening;
  Real charge_unit2 = 0;  ///< Turns the product of two type words into an energy times a length.
  VdwLaw<Real> vdw;       ///< Its number of types is a power of two.
  std::span<EnergyVirial<Real>> vdw_energy_virials;

  MOTE_HOST_DEVICE const VdwPair<Real>& vdw_of(const PackedPosition<Real>& own,
                                               const PackedPosition<Real>& other) const {
    const int32_t mask = vdw.types - 1;
    return vdw.table[static_cast<uint32_t>((own.type & mask) * vdw.types | (other.type & mask))];
  }

  /// The two ends of a pair get the same bits, since the unit is a power of two.
  MOTE_HOST_DEVICE ChargedPair<Real> pair(const PackedPosition<Real>& own, const PackedPosition<Real>& other,
                                          VdwPair<Real> vdw_pair, Real r2, bool listed) const {
    constexpr bool is_brief = Ending == VdwEnding::cut;
    const Real inverse = reciprocal_sqrt(r2);
    const bool has_charge = listed & (r2 < screening.cutoff2);
    const bool has_vdw = is_brief ? has_charge : listed & (r2 < vdw.cutoff2);
    const Real product = static_cast<Real>(own.type) * charge_unit2 * static_cast<Real>(other.type);
    const PairResult<Real> screened = screening.template at<is_brief>(r2);
    const Real push = product * std::fma(inverse, inverse * inverse, -screened.force_over_r);
    const Real charges_alone = has_charge ? push : 0;
    const PairResult<Real> both =
        vdw.template at<Ending>(vdw_pair, r2, inverse, is_brief ? push : charges_alone);
    return {{has_charge ? product * (inverse - screened.energy) : 0, has_vdw    ? both.force_over_r
                                                                     : is_brief ? 0
                                                                                : charges_alone},
            has_vdw ? both.energy : 0};
  }

  template <bool Mixture, bool WithEnergyVirial>
  MOTE_HOST_DEVICE void add(Sum& sum, const ListEntry<Real>& entry) const {
    const ChargedPair<Real> result =
        pair(entry.own, entry.other, vdw_of(entry.own, entry.other), entry.r2, entry.listed);
    sum.template add<WithEnergyVirial>(entry.d, result.both);
    if constexpr (WithEnergyVirial) sum.vdw += result.vdw;
  }

  template <bool WithEnergyVirial>
  MOTE_HOST_DEVICE void deliver(int32_t i, int32_t replica, const Sum& sum, Real unit) const {
    if (WithEnergyVirial && !vdw_energy_virials.empty())
      vdw_energy_virials[i] = {(this->output.adds_energy_virials ? vdw_energy_virials[i].energy : 0) +
                               sum.vdw * this->output.weight / 2};
    ForcePass<Real>::template deliver<WithEnergyVirial>(i, replica, sum, unit);
  }
};

}  // namespace mote
