// What NEP's operations share. They describe each centre, evaluate its network, and follow the energy's
// slopes back to its neighbours. A table has its element, or pair of them, as the last index. The threads of
// a warp then read few cache lines, though their elements differ.
#pragma once

#include "kernels/learned/nep/nep_functions.hpp"
#include "kernels/manybody/centers.hpp"

namespace mote {

/// The functions of one kind, radial or angular, for each ordered pair of elements.
template <class Real>
struct NepBasis {
  int32_t functions = 0, groups = 0, terms = 0;
  const Real* per_cutoffs = nullptr;  ///< Infinite for a pair that does not interact.
  NepSeries<Real> series;

  /// An atom on top of another has no distance, and is reached so that the error shows.
  MOTE_HOST_DEVICE bool reaches(int32_t pair, Real r) const { return !(r * per_cutoffs[pair] >= 1); }

  MOTE_HOST_DEVICE int32_t quads() const { return (terms + 3) / 4; }
  MOTE_HOST_DEVICE NepSeries<Real> series_of(int32_t pair, int32_t group) const {
    return series.from(group * terms * series.pairs + pair);
  }
  MOTE_HOST_DEVICE auto at(int32_t pair, int32_t group, Real r) const {
    return nep_functions(series_of(pair, group), terms, r, per_cutoffs[pair]);
  }
};

/// Every operation reads the model and its working arrays through this.
template <class Real>
struct NepCenters {
  NearLists<Real> near;
  NepBasis<Real> radial, angular;
  const NepRepulsion<Real>* repulsions;
  Real repulsion_reach;
  int32_t degrees;
  bool has_four_body, has_five_body;
  int32_t descriptor_rows, moment_rows;
  Real* descriptors;  ///< The network replaces them with the energy's slopes.
  Real* moments;
  NepQuad<Real>* contracted;  ///< It has a plane of `held` centres for each element and quad.
  size_t held;
  uint16_t* angular_slots;  ///< Of the neighbours that are within the angular cutoff.
  int32_t* angular_counts;
  ScatteredForces<Real> scattered;

  MOTE_HOST_DEVICE int32_t first_pair_of(int32_t i) const { return near.element_of(i) * near.elements; }
  MOTE_HOST_DEVICE Real& descriptor(int32_t i, int32_t row) const {
    return descriptors[place_in_rows(i, row, descriptor_rows)];
  }
  MOTE_HOST_DEVICE Real& moment(int32_t i, int32_t row) const {
    return moments[place_in_rows(i, row, moment_rows)];
  }
  /// Returns the first quad. The next is `held` further on.
  MOTE_HOST_DEVICE NepQuad<Real>* contracted_for(int32_t i, int32_t element) const {
    return contracted + element * radial.quads() * held + i;
  }

  /// Returns the row of an angular function's kth descriptor in NepMoments, or -1 if the model has none.
  template <int L>
  MOTE_HOST_DEVICE int32_t angular_row(int32_t function, int k) const {
    const bool is_there = k < L ? k < degrees : k == L ? has_four_body : has_five_body;
    const int32_t kind = k < L ? k : degrees + (k > L && has_four_body ? 1 : 0);
    return is_there && function < angular.functions ? radial.functions + kind * angular.functions + function
                                                    : -1;
  }

  /// Calls visit(neighbour, pair). Like NearLists::for_each(), it loads ahead.
  template <class Visit>
  MOTE_HOST_DEVICE void for_each_angular(int32_t i, const Visit& visit) const {
    const int32_t count = angular_counts[i];
    if (count == 0) return;
    const int32_t first_pair = first_pair_of(i);
    const size_t first = near.place(i, 0);
    const auto slot_at = [&](int32_t k) {
      return angular_slots[first + (k < count ? k : 0) * particles_in_block];
    };
    NearEntry<Real> found = near.entries[first + slot_at(0) * particles_in_block];
    uint16_t next_slot = slot_at(1);
    for (int32_t k = 0; k < count; ++k) {
      const Neighbor<Real> own = near.unpack(found);
      found = near.entries[first + next_slot * particles_in_block];
      next_slot = slot_at(k + 2);
      visit(own, first_pair + own.element);
    }
  }
};

}  // namespace mote
