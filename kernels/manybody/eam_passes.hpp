// The embedded-atom method takes two sweeps. The first sums each atom's density and publishes the slope of
// its embedding energy in a copy of its packed position, in place of the type. The second then stages no more
// than any pair potential does.
#pragma once

#include <cstring>

#include "kernels/forces/cubic_table.hpp"
#include "kernels/math/value_and_slope.hpp"
#include "kernels/pair/pair_pass.hpp"

namespace mote {

template <class Real>
struct EamTables {
  TableAxis<Real> distances, densities;
  Real cutoff2;
  int32_t elements;
  int32_t element_mask;             ///< The lowest bits of a published slope, which hold the element.
  const Cubic<Real>* embedding;     ///< For each element.
  const Cubic<Real>* density;       ///< At each element, from each.
  const Cubic<Real>* r_times_pair;  ///< For each pair of elements.

  MOTE_HOST_DEVICE int32_t table_of(int32_t at, int32_t from) const {
    return (at * elements + from) * distances.intervals;
  }

  /// `slopes` is that of both atoms' embedding energies along the table.
  MOTE_HOST_DEVICE PairResult<Real> result(const Cubic<Real>& pair, Real share, Real inverse,
                                           Real slopes) const {
    const Real energy = pair.value(share) * inverse;
    const Real per_step = std::fma(pair.slope(share), inverse, slopes);
    return {energy, std::fma(per_step, -distances.per_step, energy * inverse) * inverse};
  }

  /// Past the table's end this is a straight line, if may_leave() returns true.
  template <class MayLeave>
  MOTE_HOST_DEVICE ValueAndSlope<Real> embedding_at(int32_t element, Real rho,
                                                    const MayLeave& may_leave) const {
    const TablePlace<Real> place = densities.locate(rho);
    const Cubic<Real> cubic = embedding[element * densities.intervals + place.interval];
    Real energy = cubic.value(place.share);
    Real slope = cubic.slope(place.share);
    const Real beyond = rho * densities.per_step - static_cast<Real>(densities.intervals);
    // The tail of a fitted density may dip a little below zero.
    if (beyond > 0 || place.share < -1) {
      if (beyond > 0) energy += slope * beyond;
      // The forces then stop the run at this very step.
      if (!may_leave()) slope = not_a_number<Real>();
    }
    return {energy, slope * densities.per_step};
  }
};

/// Keeps, for each replica, the lowest tag whose density has left its table.
struct EamRange {
  const int32_t* tags = nullptr;
  int32_t* outside = nullptr;
  bool extrapolates = false;

  /// Returns whether the run may go on.
  MOTE_HOST_DEVICE bool note(int32_t replica, int32_t i) const {
    atomic_min(outside[replica], tags[i]);
    return extrapolates;
  }
};

template <class To, class From>
MOTE_HOST_DEVICE To same_bits(From from) {
  To to;
  std::memcpy(&to, &from, sizeof(to));
  return to;
}

template <class Real_>
struct EamDensityPass {
  using Real = Real_;
  using Sum = Real;
  static constexpr bool gives_forces = false;
  static constexpr bool is_cheap = true;

  TileTables tables;
  std::span<const PackedPosition<Real>> packed_positions;
  bool is_mixture = false;
  EamTables<Real> eam;
  const int32_t* element_of_type = nullptr;
  PackedPosition<Real>* published = nullptr;
  Real* embedding_energies = nullptr;
  EamRange range;

  template <bool Mixture, bool WithEnergyVirial>
  MOTE_HOST_DEVICE void add(Real& density, const ListEntry<Real>& entry) const {
    if (!entry.listed || entry.r2 >= eam.cutoff2) return;
    const TablePlace<Real> place = eam.distances.locate(entry.r2 * reciprocal_sqrt(entry.r2));
    density += Cubic<Real>(eam.density[table_of<Mixture>(entry.own, entry.other) + place.interval])
                   .value(place.share);
  }

  template <bool Mixture>
  MOTE_HOST_DEVICE int32_t table_of(const PackedPosition<Real>& own,
                                    const PackedPosition<Real>& other) const {
    return Mixture ? eam.table_of(element_of_type[own.type], element_of_type[other.type]) : 0;
  }

  template <bool WithEnergyVirial>
  MOTE_HOST_DEVICE void deliver(int32_t i, int32_t replica, Real density, Real /*unit*/) const {
    PackedPosition<Real> packed = packed_positions[i];
    const int32_t element = is_mixture ? element_of_type[packed.type] : 0;
    const auto [energy, slope] = eam.embedding_at(element, density, [&] { return range.note(replica, i); });
    using Word = decltype(packed.type);
    const Word rounded = same_bits<Word>(slope) + (eam.element_mask + 1) / 2;
    packed.type = (rounded & ~Word{eam.element_mask}) | element;
    published[i] = packed;
    embedding_energies[i] = energy;
  }
};

template <class Real>
struct EamForcePass : ForcePass<Real> {
  static constexpr bool is_cheap = true;

  EamTables<Real> eam;
  const Real* embedding_energies = nullptr;

  template <bool Mixture, bool WithEnergyVirial>
  MOTE_HOST_DEVICE void add(PairSum<Real>& sum, const ListEntry<Real>& entry) const {
    if (!entry.listed || entry.r2 >= eam.cutoff2) return;
    const Real inverse = reciprocal_sqrt(entry.r2);
    const TablePlace<Real> place = eam.distances.locate(entry.r2 * inverse);
    const int32_t own = element_of<Mixture>(entry.own);
    const int32_t other = element_of<Mixture>(entry.other);
    const Real own_slope = same_bits<Real>(entry.own.type - own);
    const Real other_slope = same_bits<Real>(entry.other.type - other);
    const int32_t here = eam.table_of(own, other) + place.interval;
    const Cubic<Real> pair = eam.r_times_pair[here];
    const Real felt = Cubic<Real>(eam.density[here]).slope(place.share);
    // This form gives both ends of a pair the same bits.
    const Real embedding =
        Mixture
            ? own_slope * felt +
                  other_slope *
                      Cubic<Real>(eam.density[eam.table_of(other, own) + place.interval]).slope(place.share)
            : (own_slope + other_slope) * felt;
    sum.template add<WithEnergyVirial>(entry.d, eam.result(pair, place.share, inverse, embedding));
  }

  template <bool Mixture>
  MOTE_HOST_DEVICE int32_t element_of(const PackedPosition<Real>& packed) const {
    return static_cast<int32_t>(Mixture ? packed.type & eam.element_mask : 0);
  }

  template <bool WithEnergyVirial>
  MOTE_HOST_DEVICE void deliver(int32_t i, int32_t replica, PairSum<Real> sum, Real unit) const {
    if constexpr (WithEnergyVirial) sum.energy_virial.energy += 2 * embedding_energies[i];
    ForcePass<Real>::template deliver<WithEnergyVirial>(i, replica, sum, unit);
  }
};

/// A particle's share of the heat current has only its neighbours' embedding energies.
template <class Real_>
struct EamHeatPass {
  using Real = Real_;
  using Sum = EnergyVirial<Real>;
  static constexpr bool gives_forces = false;
  static constexpr bool is_cheap = false;
  static constexpr bool is_always_mixture = true;

  TileTables tables;
  std::span<const PackedPosition<Real>> packed_positions;
  EamTables<Real> eam;
  const Real* embedding_energies = nullptr;
  std::span<EnergyVirial<double>> shares;

  template <bool Mixture, bool WithEnergyVirial>
  MOTE_HOST_DEVICE void add(Sum& sum, const ListEntry<Real>& entry) const {
    if (!entry.listed || entry.r2 >= eam.cutoff2) return;
    const Real inverse = reciprocal_sqrt(entry.r2);
    const TablePlace<Real> place = eam.distances.locate(entry.r2 * inverse);
    const auto own = static_cast<int32_t>(entry.own.type & eam.element_mask);
    const auto other = static_cast<int32_t>(entry.other.type & eam.element_mask);
    const int32_t there = eam.table_of(other, own) + place.interval;
    const Real embedding = same_bits<Real>(entry.other.type - other) * eam.density[there].slope(place.share);
    const PairResult<Real> twice = eam.result(eam.r_times_pair[there], place.share, inverse, 2 * embedding);
    sum.energy += twice.energy / 2;
    sum.add_virial(entry.d * entry.unit, entry.d * (entry.unit * twice.force_over_r / 2));
  }

  template <bool WithEnergyVirial>
  MOTE_HOST_DEVICE void deliver(int32_t i, int32_t /*replica*/, Sum sum, Real /*unit*/) const {
    sum.energy += embedding_energies[i];
    shares[i] += sum.template as<double>();
  }
};

}  // namespace mote
