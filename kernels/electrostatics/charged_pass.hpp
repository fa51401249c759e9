// One sweep gives Lennard-Jones and the short-range part of Coulomb's law. A packed position's type word is
// then its charge as an integer, whose lowest bits hold the type, so the sweep stages no more than any other.
#pragma once

#include "kernels/electrostatics/screening.hpp"
#include "kernels/pair/vdw_switch.hpp"

namespace mote {

template <class Real>
struct alignas(2 * sizeof(Real)) VdwPair : LennardJones<Real> {};

template <class Real>
struct ChargedSum : PairSum<Real> {
  Real vdw = 0;  ///< The Lennard-Jones energy. That in `energy_virial` is Coulomb's alone.
};

template <class Real>
struct ChargedPair {
  PairResult<Real> both;
  Real vdw;
};

/// The brief loop gives the plain one's bits faster, if the screening has few terms and both cutoffs match.
/// `switched` has CHARMM's switch of the energy, and `any_switch` a VdwSwitch.
enum class ChargedLoop { plain, switched, any_switch, brief };

template <class Real, ChargedLoop Loop>
struct ChargedPass : ForcePass<Real> {
  using Sum = ChargedSum<Real>;
  static constexpr bool is_cheap = std::is_same_v<Real, float>;
  static constexpr bool is_always_mixture = true;
  static constexpr bool has_long_lists = true;

  Screening<Real> screening;
  Real charge_unit2 = 0;  ///< Turns the product of two type words into an energy times a length.
  const VdwPair<Real>* vdw_table = nullptr;  ///< (type_mask + 1) squared
  int32_t type_mask = 0;
  Real vdw_cutoff2 = 0, switch2 = 0, per_switch_width = 0;
  Real shift6 = 0;  ///< cutoff^-6 if the energy is shifted, or else zero.
  std::span<EnergyVirial<Real>> vdw_energy_virials;
  VdwSwitch<Real> vdw_switch;

  MOTE_HOST_DEVICE const VdwPair<Real>& vdw_of(const PackedPosition<Real>& own,
                                               const PackedPosition<Real>& other) const {
    return vdw_table[static_cast<uint32_t>((own.type & type_mask) * (type_mask + 1) |
                                           (other.type & type_mask))];
  }

  /// The two ends of a pair get the same bits, since the unit is a power of two.
  MOTE_HOST_DEVICE ChargedPair<Real> pair(const PackedPosition<Real>& own, const PackedPosition<Real>& other,
                                          VdwPair<Real> vdw_pair, Real r2, bool listed) const {
    const Real inverse = reciprocal_sqrt(r2);
    const Real inverse2 = inverse * inverse;
    const Real inverse6 = inverse2 * inverse2 * inverse2;
    Real vdw = vdw_pair.energy_at(inverse6) - vdw_pair.energy_at(shift6);
    Real push = inverse6 * inverse2 * std::fma(vdw_pair.repulsion, inverse6, -vdw_pair.attraction);
    if constexpr (Loop == ChargedLoop::switched) {
      const Real left = r2 > switch2 ? (vdw_cutoff2 - r2) * per_switch_width : 1;
      const Real factor = left * left * (3 - 2 * left);
      push =
          std::fma(push, factor, vdw_pair.energy_at(inverse6) * left * (1 - left) * (12 * per_switch_width));
      vdw *= factor;
    }
    if constexpr (Loop == ChargedLoop::any_switch) {
      const PairResult<Real> switched = vdw_switch(vdw_pair, r2, inverse);
      vdw = switched.energy;
      push = switched.force_over_r;
    }
    constexpr bool is_brief = Loop == ChargedLoop::brief;
    const bool has_charge = listed & (r2 < screening.cutoff2);
    const bool has_vdw = is_brief ? has_charge : listed & (r2 < vdw_cutoff2);
    const Real product = static_cast<Real>(own.type) * charge_unit2 * static_cast<Real>(other.type);
    const PairResult<Real> screened = screening.template at<is_brief>(r2);
    const Real vdw_alone = has_vdw && !is_brief ? push : 0;
    const Real both =
        std::fma(product, std::fma(inverse, inverse2, -screened.force_over_r), is_brief ? push : vdw_alone);
    return {{has_charge ? product * (inverse - screened.energy) : 0, has_charge ? both : vdw_alone},
            has_vdw ? vdw : 0};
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
