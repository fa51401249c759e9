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

struct FindTags {
  ParticleView particles;
  int32_t* index_of_tag;  ///< Negative for a particle that this rank does not hold.
  bool forgets = false;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    index_of_tag[particles.replica_of(i) * particles.per_replica + particles.tag[i]] = forgets ? -1 : i;
  }
};

/// The positions of one replica's particles, by tag.
struct LinkedPositions {
  Planes<double> position;
  const int32_t* index_of_tag;
  const Box& box;

  MOTE_HOST_DEVICE Vec3d of(int32_t tag) const { return position.load(index_of_tag[tag]); }
};

MOTE_HOST_DEVICE LinkedPositions linked_to(int32_t i, const ParticleView& particles,
                                           const int32_t* index_of_tag) {
  const int32_t replica = particles.replica_of(i);
  return {particles.position, index_of_tag + static_cast<size_t>(replica) * particles.per_replica,
          particles.boxes[replica]};
}

struct alignas(8) BondEnd {
  int32_t partner, type;
};

template <class Real>
struct ApplyBonds {
  ByTag<BondEnd> bonds;
  const int32_t* index_of_tag;
  const BondPotential<Real>* potentials;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const LinkedPositions linked = linked_to(i, output.particles, index_of_tag);
    const Vec3d own = linked.position.load(i);
    Vec3<Real> force;
    Tally<Real> tally;
    for (const BondEnd end : bonds.of(output.particles.tag[i])) {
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
  const int32_t* index_of_tag;
  const AnglePotential<Real>* potentials;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const LinkedPositions linked = linked_to(i, output.particles, index_of_tag);
    const int32_t tag = output.particles.tag[i];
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
  const int32_t* index_of_tag;
  const TorsionPotential<Real>* potentials;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const LinkedPositions linked = linked_to(i, output.particles, index_of_tag);
    const int32_t tag = output.particles.tag[i];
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
