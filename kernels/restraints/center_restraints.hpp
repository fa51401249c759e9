// These operations restrain a coordinate of the centres of mass of groups.
#pragma once

#include "kernels/particles/reductions.hpp"
#include "kernels/restraints/center_coordinate.hpp"
#include "kernels/restraints/position_restraints.hpp"

namespace mote {

struct GroupMember {
  int32_t tag;
  Vec3i shift;    ///< The whole edges that bring it to the rest of its group.
  double weight;  ///< Its share of the group's mass.
};

/// Sums a group's centre of mass.
struct SumCenter {
  using Rule = Summed;
  ParticleView particles;
  std::span<const GroupMember> members;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    const std::span<const GroupMember> own = with_tag(members, particles.tag[i]);
    if (own.empty()) return {};
    const Vec3d part =
        (particles.position.load(i) + particles.boxes[0].shift(particles.image.load(i) + own[0].shift)) *
        own[0].weight;
    return {part.x, part.y, part.z};
  }
};

/// The energy is k d^2 / 2, with d the coordinate's distance beyond `within` of its target.
struct CenterTarget {
  double k, at, within;
};

template <class Real>
struct ApplyCenterRestraint {
  std::array<std::span<const GroupMember>, 4> groups;
  int32_t count;
  Vec3d axes;
  const Totals* centers;
  const CenterTarget* target;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    std::array<double, 4> weights{};
    for (int32_t k = 0; k < count; ++k) {
      for (const GroupMember& member : with_tag(groups[k], output.particles.tag[i]))
        weights[k] = member.weight;
    }
    if (weights[0] + weights[1] + weights[2] + weights[3] == 0) return output.store(i, {}, {});
    std::array<Vec3d, 4> at{};
    for (int32_t k = 0; k < count; ++k) at[k] = {centers[k][0], centers[k][1], centers[k][2]};
    CenterCoordinate coordinate(at, count, axes, output.particles.boxes[0]);
    coordinate.take_image_near(target->at, axes, output.particles.boxes[0]);
    double excess = coordinate.value - target->at;
    if (count == 4) excess -= 2 * half_turn * std::rint(excess / (2 * half_turn));
    excess = std::copysign(std::fmax(0.0, std::abs(excess) - target->within), excess);
    Vec3d force;
    EnergyVirial<double> energy_virial;
    for (int32_t k = 0; k < count; ++k) {
      const Vec3d own = coordinate.gradient[k] * (-target->k * excess * weights[k]);
      force += own;
      energy_virial.energy += target->k * square(excess) / 2 * weights[k] / count;
      energy_virial.add_virial(own, coordinate.from_first[k]);
    }
    output.store(i, force.as<Real>(), energy_virial.as<Real>());
  }
};

}  // namespace mote
