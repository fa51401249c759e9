// Each particle computes every bond, angle and torsion that it belongs to, so no force is scattered.
#pragma once

#include "kernels/bonded/bond_angle.hpp"
#include "kernels/bonded/torsion.hpp"
#include "kernels/forces/force_output.hpp"
#include "kernels/particles/tag_index.hpp"

namespace mote {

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
    const PartnerPositions partners_at = partners_of(i, output.particles, index_of_tag);
    const Vec3d own = partners_at.position.load(i);
    Vec3<Real> force;
    EnergyVirial<Real> energy_virial;
    for (const BondEnd end : bonds.of(output.particles.entry[i])) {
      const Vec3<Real> d = partners_at.box.shortest(own - partners_at.of(end.partner)).template as<Real>();
      const PairResult<Real> bond = potentials[end.type](norm2(d), !output.energy_virials.empty());
      force = scale_add(bond.force_over_r, d, force);
      energy_virial.energy += bond.energy / 2;
      energy_virial.add_virial(d, d * (bond.force_over_r / 2));
    }
    output.store(i, force, energy_virial);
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
    const PartnerPositions partners_at = partners_of(i, output.particles, index_of_tag);
    const int32_t tag = output.particles.entry[i];
    constexpr auto third = static_cast<Real>(1.0 / 3);
    Vec3<Real> force;
    EnergyVirial<Real> energy_virial;
    for (const Angle angle : angles.of(tag)) {
      const Vec3d vertex = partners_at.of(angle.vertex);
      const Vec3<Real> first =
          partners_at.box.shortest(partners_at.of(angle.first) - vertex).template as<Real>();
      const Vec3<Real> last =
          partners_at.box.shortest(partners_at.of(angle.last) - vertex).template as<Real>();
      const AngleResult<Real> result = potentials[angle.type](first, last);
      force += tag == angle.first  ? result.on_first
               : tag == angle.last ? result.on_last
                                   : (result.on_first + result.on_last) * -1;
      energy_virial.energy += result.energy * third;
      energy_virial.add_virial(first * third, result.on_first);
      energy_virial.add_virial(last * third, result.on_last);
    }
    output.store(i, force, energy_virial);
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
    const PartnerPositions partners_at = partners_of(i, output.particles, index_of_tag);
    const int32_t tag = output.particles.entry[i];
    constexpr auto quarter = static_cast<Real>(0.25);
    Vec3<Real> force;
    EnergyVirial<Real> energy_virial;
    for (const Torsion torsion : torsions.of(tag)) {
      const Vec3d second = partners_at.of(torsion.tags[1]);
      const Vec3d third = partners_at.of(torsion.tags[2]);
      const Vec3<Real> first =
          partners_at.box.shortest(second - partners_at.of(torsion.tags[0])).template as<Real>();
      const Vec3<Real> axis = partners_at.box.shortest(third - second).template as<Real>();
      const Vec3<Real> last =
          partners_at.box.shortest(partners_at.of(torsion.tags[3]) - third).template as<Real>();
      const TorsionResult<Real> result = potentials[torsion.type](first, axis, last);
      force += result.on(tag == torsion.tags[0]   ? 0
                         : tag == torsion.tags[1] ? 1
                         : tag == torsion.tags[3] ? 3
                                                  : 2);
      energy_virial.energy += result.energy * quarter;
      energy_virial.add_virial((first + axis) * -quarter, result.on_first);
      energy_virial.add_virial(axis * -quarter, result.on_second);
      energy_virial.add_virial(last * quarter, result.on_last);
    }
    output.store(i, force, energy_virial);
  }
};

}  // namespace mote
