// The box changes on the device, and the positions and the lists' displacement test follow it.
#pragma once

#include "kernels/integrate/verlet.hpp"
#include "kernels/math/upper_triangular.hpp"

namespace mote {

/// Holds one step's change of one box, about its middle.
struct BoxStep {
  bool moves = false;
  UpperTriangular half;  ///< Applied before and after the particles' own drift.
  UpperTriangular edges_before;
  Vec3d origin_before, origin_after;
  UpperTriangular to_built;  ///< Back to the box of the last list build.
  Vec3d built_origin;
  float max_displacement2 = 0;  ///< In quanta of that box.

  MOTE_HOST_DEVICE Vec3d enter(Vec3d position) const {
    return moves ? half * (position - origin_before) : position;
  }
  MOTE_HOST_DEVICE Vec3d leave(Vec3d at) const { return moves ? half * at + origin_after : at; }
};

struct ChangingBoxes {
  std::span<Box> boxes;
  std::span<BoxStep> steps;    ///< Empty if no box changes.
  std::span<const Box> built;  ///< Empty without lists, as are the grids.
  std::span<const CellGrid> grids;
  double cutoff = 0, radius = 0;

  /// A pair that was not listed is still beyond the cutoff while (radius - 2 d) / shrink >= cutoff, with d
  /// the largest displacement in the built box and `shrink` the most by which any length has since been
  /// divided.
  MOTE_HOST_DEVICE void strain(int32_t replica, const UpperTriangular& logarithm) const {
    Box box = boxes[replica];
    BoxStep step{true, (logarithm * 0.5).exponential(), UpperTriangular::edges_of(box), box.origin};
    const UpperTriangular edges = step.half * (step.half * step.edges_before);
    box.origin -= (edges.diagonal - box.size) * 0.5;
    edges.become_edges_of(box);
    step.origin_after = box.origin;
    if (!built.empty()) {
      step.to_built = UpperTriangular::edges_of(built[replica]) * edges.inverse();
      step.built_origin = built[replica].origin;
      const double allowed =
          grids[replica].in_quanta((radius - cutoff * step.to_built.most_stretch()) / 2, radius);
      // Far enough apart, two listed packed positions would no longer have a 32-bit separation.
      const bool is_valid = allowed > 0 && step.to_built.inverse().most_stretch() < 1.5;
      step.max_displacement2 = is_valid ? static_cast<float>(square(allowed)) : -1;
    }
    boxes[replica] = box;
    steps[replica] = step;
  }
};

/// Stores a moved particle, in a box that may have changed.
template <class Real>
MOTE_HOST_DEVICE void place(AbortFlag abort_flag, const ParticleView& particles,
                            const DisplacementTest<Real>& lists, const BoxStep& box, int32_t i,
                            Vec3d position) {
  const int32_t replica = particles.replica_of(i);
  particles.position.store(i, position);
  if (box.moves && !lists.grids.empty()) {
    lists.publish(abort_flag, i, replica, position,
                  box.to_built * (position - box.origin_after) + box.built_origin, box.max_displacement2);
  } else {
    lists.moved(abort_flag, i, replica, position);
  }
}

MOTE_HOST_DEVICE Vec3d limited(Vec3d velocity, double max_speed) {
  const double speed2 = norm2(velocity);
  return speed2 > max_speed * max_speed ? velocity * (max_speed / std::sqrt(speed2)) : velocity;
}

}  // namespace mote
