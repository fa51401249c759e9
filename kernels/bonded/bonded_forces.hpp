// Each of these gives one particle its share of a bond, an angle or a torsion.
#pragma once

#include "kernels/bonded/apply_bonded.hpp"
#include "kernels/bonded/bond_angle.hpp"
#include "kernels/bonded/torsion.hpp"

namespace mote {

struct alignas(8) BondEnd {
  int32_t partner, type;
};

template <class Real_, int Lanes>
struct TwoBodyForces {
  using Real = Real_;
  using Item = BondEnd;
  using Potential = BondPotential<Real>;
  static constexpr int lanes = Lanes;
  const Potential* potentials;

  MOTE_HOST_DEVICE void add(BondEnd end, BondedShare<Real>& share) const {
    const Vec3<Real> d =
        share.between(share.partners_at.of(end.partner), share.partners_at.position.load(share.i));
    const PairResult<Real> bond = potentials[end.type](norm2(d), share.with_energy);
    share.force = scale_add(bond.force_over_r, d, share.force);
    share.energy_virial.energy += bond.energy / 2;
    share.energy_virial.add_virial(d, d * (bond.force_over_r / 2));
  }
};

template <class Real>
using BondForces = TwoBodyForces<Real, 1>;
template <class Real>
using OneFourForces = TwoBodyForces<Real, 4>;

struct alignas(16) Angle {
  int32_t first, vertex, last, type;
};

template <class Real_>
struct AngleForces {
  using Real = Real_;
  using Item = Angle;
  using Potential = AnglePotential<Real>;
  static constexpr int lanes = 4;
  const Potential* potentials;

  MOTE_HOST_DEVICE void add(Angle angle, BondedShare<Real>& share) const {
    constexpr auto third = static_cast<Real>(1.0 / 3);
    const Vec3d vertex = share.partners_at.of(angle.vertex);
    const Vec3<Real> first = share.between(vertex, share.partners_at.of(angle.first));
    const Vec3<Real> last = share.between(vertex, share.partners_at.of(angle.last));
    const AngleResult<Real> result = potentials[angle.type](first, last);
    share.force += share.tag == angle.first  ? result.on_first
                   : share.tag == angle.last ? result.on_last
                                             : (result.on_first + result.on_last) * -1;
    if (!share.with_virial) return;
    share.energy_virial.energy += result.energy * third;
    share.energy_virial.add_virial(first * third, result.on_first);
    share.energy_virial.add_virial(last * third, result.on_last);
  }
};

struct Torsion {
  std::array<int32_t, 4> tags;
  int32_t type;
};

template <class Real_>
struct TorsionForces {
  using Real = Real_;
  using Item = Torsion;
  using Potential = TorsionPotential<Real>;
  static constexpr int lanes = 8;
  const Potential* potentials;

  MOTE_HOST_DEVICE void add(Torsion torsion, BondedShare<Real>& share) const {
    constexpr auto quarter = static_cast<Real>(0.25);
    const Vec3d before = share.partners_at.of(torsion.tags[0]);
    const Vec3d second = share.partners_at.of(torsion.tags[1]);
    const Vec3d third = share.partners_at.of(torsion.tags[2]);
    const Vec3d after = share.partners_at.of(torsion.tags[3]);
    const Vec3<Real> first = share.between(before, second);
    const Vec3<Real> axis = share.between(second, third);
    const Vec3<Real> last = share.between(third, after);
    const TorsionResult<Real> result = potentials[torsion.type](first, axis, last);
    share.force += result.on(share.tag == torsion.tags[0]   ? 0
                             : share.tag == torsion.tags[1] ? 1
                             : share.tag == torsion.tags[3] ? 3
                                                            : 2);
    if (!share.with_virial) return;
    share.energy_virial.energy += result.energy * quarter;
    share.energy_virial.add_virial((first + axis) * -quarter, result.on_first);
    share.energy_virial.add_virial(axis * -quarter, result.on_second);
    share.energy_virial.add_virial(last * quarter, result.on_last);
  }
};

}  // namespace mote
