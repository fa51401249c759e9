// Bonds, angles and torsions. Each particle works out all that it belongs to, so nothing is scattered.
#pragma once

#include "kernels/ops/force_output.hpp"
#include "kernels/physics/bonded.hpp"
#include "kernels/physics/torsion.hpp"

namespace mote {

/// For each tag, a run of items.
template <class Item>
struct ByTag {
  const int32_t* first = nullptr;
  const Item* items = nullptr;

  MOTE_HOST_DEVICE std::span<const Item> of(int32_t tag) const {
    return {items + first[tag], static_cast<size_t>(first[tag + 1] - first[tag])};
  }
};

/// Where each replica's tags are stored. One of several ranks has a hash table of those that it holds.
struct TagIndex {
  int32_t* slots = nullptr;
  const int32_t* tags = nullptr;
  uint32_t mask = 0;  ///< Zero if there is a slot for every tag. Otherwise a slot holds an index plus one.

  MOTE_HOST_DEVICE static uint32_t hash(int32_t tag) {
    const uint32_t scrambled = static_cast<uint32_t>(tag) * 0x9E3779B1U;
    return scrambled ^ scrambled >> 15;
  }

  /// Negative for a particle that this rank does not hold.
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
      index.slots[particles.luggage_of(i)] = i;
      return;
    }
    uint32_t slot = TagIndex::hash(particles.tag[i]);
    while (!atomic_claim(index.slots[slot & index.mask], i + 1)) ++slot;
  }
};

/// One particle's partners, by the tags that its entry in a table gives them.
struct LinkedPositions {
  Planes<double> position;
  TagIndex index_of_tag;
  int32_t offset;
  const Box& box;

  MOTE_HOST_DEVICE int32_t index_of(int32_t tag) const { return index_of_tag[offset + tag]; }
  MOTE_HOST_DEVICE Vec3d of(int32_t tag) const { return position.load(index_of(tag)); }
};

MOTE_HOST_DEVICE LinkedPositions linked_to(int32_t i, const ParticleView& particles,
                                           const TagIndex& index_of_tag) {
  const int32_t replica = particles.replica_of(i);
  return {particles.position, index_of_tag,
          particles.is_divided ? particles.tag[i] - particles.entry[i] : replica * particles.per_replica,
          particles.boxes[replica]};
}

struct alignas(8) BondEnd {
  int32_t partner, type;
};

template <class Real>
struct ApplyBonds {
  ByTag<BondEnd> bonds;
  TagIndex index_of_tag;
  const BondPotential<Real>* potentials;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const LinkedPositions linked = linked_to(i, output.particles, index_of_tag);
    const Vec3d own = linked.position.load(i);
    Vec3<Real> force;
    Tally<Real> tally;
    for (const BondEnd end : bonds.of(output.particles.entry[i])) {
      const Vec3<Real> d = linked.box.shortest(own - linked.of(end.partner)).template as<Real>();
      const PairResult<Real> bond = potentials[end.type](norm2(d), !output.tallies.empty());
      force = scale_add(bond.force_over_r, d, force);
      tally.energy += bond.energy / 2;
      tally.add_virial(d, d * (bond.force_over_r / 2));
    }
    output.store(i, force, tally);
  }
};

struct alignas(16) Angle {
  int32_t first, vertex, last, type;
};

template <class Real>
struct ApplyAngles {
  ByTag<Angle> angles;
  TagIndex index_of_tag;
  const AnglePotential<Real>* potentials;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const LinkedPositions linked = linked_to(i, output.particles, index_of_tag);
    const int32_t tag = output.particles.entry[i];
    constexpr auto third = static_cast<Real>(1.0 / 3);
    Vec3<Real> force;
    Tally<Real> tally;
    for (const Angle angle : angles.of(tag)) {
      const Vec3d vertex = linked.of(angle.vertex);
      const Vec3<Real> first = linked.box.shortest(linked.of(angle.first) - vertex).template as<Real>();
      const Vec3<Real> last = linked.box.shortest(linked.of(angle.last) - vertex).template as<Real>();
      const AngleResult<Real> result = potentials[angle.type](first, last);
      force += tag == angle.first  ? result.on_first
               : tag == angle.last ? result.on_last
                                   : (result.on_first + result.on_last) * -1;
      tally.energy += result.energy * third;
      tally.add_virial(first * third, result.on_first);
      tally.add_virial(last * third, result.on_last);
    }
    output.store(i, force, tally);
  }
};

struct Torsion {
  std::array<int32_t, 4> tags;
  int32_t type;
};

template <class Real>
struct ApplyTorsions {
  ByTag<Torsion> torsions;
  TagIndex index_of_tag;
  const TorsionPotential<Real>* potentials;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const LinkedPositions linked = linked_to(i, output.particles, index_of_tag);
    const int32_t tag = output.particles.entry[i];
    constexpr auto quarter = static_cast<Real>(0.25);
    Vec3<Real> force;
    Tally<Real> tally;
    for (const Torsion torsion : torsions.of(tag)) {
      const Vec3d second = linked.of(torsion.tags[1]);
      const Vec3d third = linked.of(torsion.tags[2]);
      const Vec3<Real> first = linked.box.shortest(second - linked.of(torsion.tags[0])).template as<Real>();
      const Vec3<Real> axis = linked.box.shortest(third - second).template as<Real>();
      const Vec3<Real> last = linked.box.shortest(linked.of(torsion.tags[3]) - third).template as<Real>();
      const TorsionResult<Real> result = potentials[torsion.type](first, axis, last);
      force += tag == torsion.tags[0]   ? result.on_first
               : tag == torsion.tags[1] ? result.on_second
               : tag == torsion.tags[3] ? result.on_last
                                        : (result.on_first + result.on_second + result.on_last) * -1;
      tally.energy += result.energy * quarter;
      tally.add_virial((first + axis) * -quarter, result.on_first);
      tally.add_virial(axis * -quarter, result.on_second);
      tally.add_virial(last * quarter, result.on_last);
    }
    output.store(i, force, tally);
  }
};

}  // namespace mote
