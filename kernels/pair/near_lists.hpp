// Near lists give the neighbours that are within the cutoff at this step, for many-body terms and DPD.
#pragma once

#include "kernels/pair/pair_pass.hpp"

namespace mote {

template <class Real>
struct alignas(16) NearEntry {
  Vec3<Real> offset;
  uint32_t label;  ///< The index, with the element in the lowest bits.
};

template <class Real>
struct Neighbor {
  Vec3<Real> offset;  ///< From the particle to this neighbour.
  int32_t index, element;
  Real r, per_r;

  MOTE_HOST_DEVICE Vec3<Real> unit() const { return offset * per_r; }
};

/// Arrays with many values for each particle are cut into blocks of this many particles. A warp then reads a
/// row at once, and all its rows lie together.
constexpr int32_t particles_in_block = 32;

MOTE_HOST_DEVICE size_t place_in_rows(int32_t i, int32_t row, int32_t rows) {
  const auto own = static_cast<uint32_t>(i);
  return (static_cast<size_t>(own / particles_in_block) * rows + row) * particles_in_block +
         own % particles_in_block;
}

inline size_t room_for_rows(int32_t particles, int32_t rows) {
  return place_in_rows(divide_up(particles, particles_in_block) * particles_in_block, 0, rows);
}

/// There is as much room as in the tile lists, so these never overflow.
template <class Real>
struct NearLists {
  NearEntry<Real>* entries = nullptr;
  int32_t* counts = nullptr;
  int32_t slots = 0;
  const int32_t* types = nullptr;
  const int32_t* element_of_type = nullptr;
  int32_t elements = 1, element_bits = 0;

  MOTE_HOST_DEVICE int32_t element_of(int32_t i) const {
    return elements == 1 ? 0 : element_of_type[types[i]];
  }
  MOTE_HOST_DEVICE size_t place(int32_t i, int32_t slot) const { return place_in_rows(i, slot, slots); }
  MOTE_HOST_DEVICE Neighbor<Real> at(int32_t i, int32_t slot) const {
    return unpack(entries[place(i, slot)]);
  }

  MOTE_HOST_DEVICE Neighbor<Real> unpack(NearEntry<Real> entry) const {
    const Real per_r = reciprocal_sqrt(norm2(entry.offset));
    return {entry.offset, static_cast<int32_t>(entry.label >> element_bits),
            static_cast<int32_t>(entry.label & ((1U << element_bits) - 1)), norm2(entry.offset) * per_r,
            per_r};
  }

  /// Calls visit(slot, neighbour) for the whole list. Its callers leave room for few warps, so it loads each
  /// entry during the visit before.
  template <class Visit>
  MOTE_HOST_DEVICE void for_each(int32_t i, const Visit& visit) const {
    const int32_t count = counts[i];
    if (count == 0) return;
    const NearEntry<Real>* const first = entries + place(i, 0);
    NearEntry<Real> next = *first;
    for (int32_t slot = 0; slot < count; ++slot) {
      const Neighbor<Real> neighbor = unpack(next);
      if (slot + 1 < count) next = first[(slot + 1) * particles_in_block];
      visit(slot, neighbor);
    }
  }
};

/// Copies the packed positions, with each one's label in place of its type.
template <class Real>
struct LabelPositions {
  std::span<const PackedPosition<Real>> packed_positions;
  NearLists<Real> near;
  PackedPosition<Real>* labelled;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    labelled[i] = {packed_positions[i].at,
                   static_cast<int32_t>(static_cast<uint32_t>(i) << near.element_bits | near.element_of(i))};
  }
};

template <class Real_>
struct NearPass {
  using Real = Real_;
  using Sum = int32_t;
  static constexpr bool gives_forces = false;
  static constexpr bool is_always_mixture = true;
  static constexpr bool writes_rows = true;

  TileTables tables;
  std::span<const PackedPosition<Real>> packed_positions;
  Real cutoff2;
  NearLists<Real> near;

  MOTE_HOST_DEVICE bool takes(const ListEntry<Real>& entry) const {
    return entry.listed && !(entry.r2 >= cutoff2);
  }
  MOTE_HOST_DEVICE void write(int32_t slot, const ListEntry<Real>& entry) const {
    near.entries[near.place(entry.i, slot)] = {entry.d * -entry.unit,
                                               static_cast<uint32_t>(entry.other.type)};
  }

  template <bool Mixture, bool WithEnergyVirial>
  MOTE_HOST_DEVICE void add(int32_t& count, const ListEntry<Real>& entry) const {
    if (takes(entry)) write(count++, entry);
  }

  template <bool WithEnergyVirial>
  MOTE_HOST_DEVICE void deliver(int32_t i, int32_t /*replica*/, int32_t count, Real /*unit*/) const {
    near.counts[i] = count;
  }
};

}  // namespace mote
