// These types find particles, and their rows in tables, by their tags.
#pragma once

#include "kernels/particles/particle_view.hpp"

namespace mote {

/// This table has a run of items for each tag, in compressed sparse row form.
template <class Item>
struct ByTag {
  const int32_t* first = nullptr;
  const Item* items = nullptr;

  MOTE_HOST_DEVICE std::span<const Item> of(int32_t tag) const {
    return {items + first[tag], static_cast<size_t>(first[tag + 1] - first[tag])};
  }
};

/// Maps each replica's tags to particle indices. With several ranks it is a hash table of the tags held.
struct TagIndex {
  int32_t* slots = nullptr;
  const int32_t* tags = nullptr;
  uint32_t mask = 0;  ///< Zero if there is a slot for every tag. Otherwise a slot holds an index plus one.

  MOTE_HOST_DEVICE static uint32_t hash(int32_t tag) {
    const uint32_t scrambled = static_cast<uint32_t>(tag) * 0x9E3779B1U;
    return scrambled ^ scrambled >> 15;
  }

  /// The index is negative for a particle that this rank does not hold.
  MOTE_HOST_DEVICE int32_t operator[](int32_t tag) const {
    if (mask == 0) return slots[tag];
    for (uint32_t slot = hash(tag);; ++slot) {
      const int32_t i = slots[slot & mask] - 1;
      if (i < 0 || tags[i] == tag) return i;
    }
  }
};

struct FindTags {
  ParticleView particles;
  TagIndex index;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    if (index.mask == 0) {
      index.slots[particles.data_index_of(i)] = i;
      return;
    }
    uint32_t slot = TagIndex::hash(particles.tag[i]);
    while (!atomic_claim(index.slots[slot & index.mask], i + 1)) ++slot;
  }
};

/// Finds one particle's bonded partners from their tags in a molecule template, by adding `offset`.
struct PartnerPositions {
  Vec3Array<double> position;
  TagIndex index_of_tag;
  int32_t offset;
  const Box& box;

  MOTE_HOST_DEVICE int32_t index_of(int32_t tag) const { return index_of_tag[offset + tag]; }
  MOTE_HOST_DEVICE Vec3d of(int32_t tag) const { return position.load(index_of(tag)); }
};

MOTE_HOST_DEVICE PartnerPositions partners_of(int32_t i, const ParticleView& particles,
                                              const TagIndex& index_of_tag) {
  const int32_t replica = particles.replica_of(i);
  return {particles.position, index_of_tag,
          particles.is_divided ? particles.tag[i] - particles.entry[i] : replica * particles.per_replica,
          particles.boxes[replica]};
}

}  // namespace mote
