// The CPU's loops read a particle's neighbour list a chunk at a time, with an entry in each SIMD lane.
#pragma once

#include "kernels/cpu/runtime/lanes.hpp"
#include "kernels/pair/pair_pass.hpp"

namespace mote::cpu {

static_assert(lanes == chunk_entries);

/// Each lane sums one entry of every chunk of a particle's list.
template <class Real, bool WithEnergyVirial>
class LaneSums {
 public:
  void add(int lane, Vec3<Real> d, PairResult<Real> pair) {
    force_.store(lane, scale_add(pair.force_over_r, d, force_.load(lane)));
    if constexpr (WithEnergyVirial) {
      EnergyVirial<Real> energy_virial{energy_[lane] + pair.energy, diagonal_.load(lane),
                                       off_diagonal_.load(lane)};
      energy_virial.add_virial(d, d * pair.force_over_r);
      energy_[lane] = energy_virial.energy;
      diagonal_.store(lane, energy_virial.diagonal);
      off_diagonal_.store(lane, energy_virial.off_diagonal);
    }
  }

  PairSum<Real> total() const {
    const Vec3<Real> diagonal = diagonal_.sum();
    return {force_.sum(),
            {lane_sum(energy_), diagonal, off_diagonal_.sum()},
            diagonal.x + diagonal.y + diagonal.z};
  }

 private:
  Vec3Lanes<Real> force_;
  Lanes<Real> energy_{};
  Vec3Lanes<Real> diagonal_, off_diagonal_;
};

template <class Real>
using PositionLanes = RecordLanes<PackedPosition<Real>, decltype(PackedPosition<Real>::at.x)>;

enum class ListLength { tens, hundreds };

template <class Entry, class Real>
struct OwnList {
  int32_t i, count;
  PackedPosition<Real> own;
  Real unit;
  const PackedPosition<Real>* staged;
  const ListChunk<Entry>* chunks;
  size_t stride;

  ListEntry<Real> operator[](int32_t k) const {
    const PackedPosition<Real> other = staged[chunks[k / chunk_entries * stride].entries[k % chunk_entries]];
    const Vec3<Real> d = own.separation(other);
    return {i, own, other, d, unit, norm2(d) * (unit * unit), true};
  }

  /// Calls visit(chunk, its packed positions, the entries left from its first on).
  template <ListLength Length = ListLength::tens, class Visit>
  void for_each_chunk(const Visit& visit) const {
    const ListChunk<Entry>* chunk = chunks;
    for (int32_t left = count; left > 0; left -= lanes, chunk += stride) {
      // The chunks of one list lie too far apart for the hardware prefetcher. A short list is soon over, so
      // it prefetches for the particle two cache lines on.
      __builtin_prefetch(chunk + (Length == ListLength::tens ? 8 : 4 * stride));
      PositionLanes<Real> packed_positions;
      packed_positions.gather([&](int lane) { return staged + chunk->entries[lane]; });
      visit(*chunk, packed_positions, left);
    }
  }
};

}  // namespace mote::cpu
