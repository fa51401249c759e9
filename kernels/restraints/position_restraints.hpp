#pragma once

#include "kernels/forces/force_output.hpp"
#include "kernels/math/all_images.hpp"

namespace mote {

/// An atom is held to a point at a fixed offset from a centre, which follows the box.
struct Anchor {
  int32_t tag;       ///< Among all replicas.
  int32_t strength;  ///< Which of the step's strengths multiplies the stiffness.
  Vec3d center;      ///< In fractional coordinates.
  Vec3d offset;
  Vec3d stiffness;  ///< It is zero along a free axis.
  double radius;    ///< Of a flat bottom.
};

/// Returns the items with this tag, from a list that is sorted by tag.
template <class Item>
MOTE_HOST_DEVICE std::span<const Item> with_tag(std::span<const Item> items, int32_t tag) {
  size_t first = 0;
  for (size_t end = items.size(); first < end;) {
    const size_t middle = (first + end) / 2;
    if (items[middle].tag < tag) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  size_t count = 0;
  while (first + count < items.size() && items[first + count].tag == tag) ++count;
  return items.subspan(first, count);
}

/// The energy is k d^2 / 2, with d the distance beyond the flat bottom.
template <class Real>
struct ApplyPositionRestraints {
  std::span<const Anchor> anchors;
  const double* strengths;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t replica = output.particles.replica_of(i);
    const int32_t tag = replica * output.particles.per_replica + output.particles.tag[i];
    const Box& box = output.particles.boxes[replica];
    Vec3d force;
    EnergyVirial<double> energy_virial;
    for (const Anchor& anchor : with_tag(anchors, tag)) {
      const Vec3d k = anchor.stiffness * strengths[anchor.strength];
      const Vec3d axes{k.x != 0 ? 1.0 : 0, k.y != 0 ? 1.0 : 0, k.z != 0 ? 1.0 : 0};
      const Vec3d whole = nearest_of_all_images(
          box,
          output.particles.position.load(i) - (box.origin + box.along_edges(anchor.center) + anchor.offset),
          axes);
      Vec3d d{whole.x * axes.x, whole.y * axes.y, whole.z * axes.z};
      if (anchor.radius > 0) d = d * std::fmax(0.0, 1 - anchor.radius / norm(d));
      const Vec3d own{-k.x * d.x, -k.y * d.y, -k.z * d.z};
      force += own;
      energy_virial.energy -= dot(own, d) / 2;
      // A strain moves the atom, but of its reference only the centre.
      energy_virial.add_virial(own, whole + anchor.offset);
    }
    output.store(i, force.as<Real>(), energy_virial.as<Real>());
  }
};

}  // namespace mote
