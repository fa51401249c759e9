// Periodic gravity is an Ewald sum. PME's mesh gives the long-range part, and this tree the rest.
//
// Bodies are in Morton order, and the levels are cut as in kernels/fmm/tree.hpp, but from leaves of at most
// four. A cell acts as a point mass. The cells of the second level are the groups, whose bodies share one
// walk. No cell is wider than a quarter of the box, so a source has the same nearest image for a whole group.
//
// Lengths are in mean spacings, and masses are scaled so that the largest is between 1 and 2.
#pragma once

#include "kernels/electrostatics/screening.hpp"
#include "kernels/fmm/topology.hpp"
#include "kernels/gravity/gravity_result.hpp"
#include "kernels/periodic/spread_masses.hpp"

namespace mote::periodic {

constexpr int leaf_bodies = 4;
constexpr int group_bodies = leaf_bodies << fmm::level_bits;
/// The first two bits of each coordinate say which quarter of the box it is in.
constexpr int quarter_bits = 6;
/// Every body has at least this squared softening, so that its pull on itself is a finite number times zero.
constexpr float least_softening2 = 1e-24F;

/// A softening is eps, or the spline's radius.
template <class Real>
struct Cell {
  MeshPosition<Real> center;  ///< Of mass. Its `particle` is the first child, which for a leaf is a body.
  float radius = 0;
  /// The mean squared distance of its mass from the centre, plus the range of its squared softenings.
  float spread2 = 0;
  float softening2 = 0;
  int32_t end_child = 0;
};

/// This is what a group's walk needs to know of its bodies. Their positions count from a point of the mesh.
struct alignas(16) Group {
  Vec3i origin;
  int32_t first_body = 0;
  Vec3f center;
  uint32_t wanted = 0;  ///< A bit for each body that needs a force.
  Vec3f half_size;
  float allowed = 0;  ///< The error that one source may have in its pull.

  /// Returns the squared distance of a point from the bodies' bounds.
  MOTE_HOST_DEVICE float gap2(Vec3f at) const {
    const auto along = [&](int axis) {
      const float gap = std::abs(at[axis] - center[axis]) - half_size[axis];
      return gap > 0 ? gap : 0;
    };
    return norm2(Vec3f{along(0), along(1), along(2)});
  }
};

template <class Real>
struct FieldSum {
  Vec3<Real> pull;
  Real depth = 0;  ///< Minus the potential.
  /// How fast the depth falls as the softening grows, for each factor of e.
  Real softening_slope = 0;
};

enum class Verdict { skip, take, open };

template <class Real>
struct Tree {
  Vec3i size;          ///< Of the mesh.
  Vec3<Real> spacing;  ///< Of the mesh.
  std::span<const MeshPosition<Real>> bodies;
  std::span<Cell<Real>> cells;
  std::span<Group> groups;
  std::span<float> softenings2;  ///< For each body, or empty if they all have the largest.
  float largest_softening2 = 0;
  bool is_spline = false;
  Screening<Real> screening;
  /// These begin as what the mesh has given. The walk leaves each body's acceleration and depth in them.
  std::span<MeshReading<Real>> fields;
  std::span<Real> softening_slopes;

  /// Returns a position's nearest image, counted from a point of the mesh.
  MOTE_HOST_DEVICE Vec3<Real> from(Vec3i origin, const MeshPosition<Real>& position) const {
    Vec3i steps = position.corner - origin;
    MOTE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      steps[axis] += 2 * steps[axis] > size[axis]    ? -size[axis]
                     : 2 * steps[axis] < -size[axis] ? size[axis]
                                                     : 0;
    return scaled(steps.as<Real>() + position.offset, spacing);
  }

  MOTE_HOST_DEVICE float softening2_of(int32_t slot) const {
    return softenings2.empty() ? largest_softening2 : softenings2[slot];
  }

  /// Level 0 has the bodies, as cells with no size, and the leaves are on level 1.
  MOTE_HOST_DEVICE Cell<Real> source(int level, int32_t index) const {
    return level == 0 ? Cell<Real>{.center = bodies[index], .softening2 = softening2_of(index)}
                      : cells[index];
  }

  /// A point mass is wrong by about the cell's quadrupole.
  MOTE_HOST_DEVICE Verdict judge(const Group& group, int level, const Cell<Real>& cell, float gap2) const {
    constexpr float widest_angle = 0.8F;
    const auto cutoff2 = static_cast<float>(screening.cutoff2);
    if (level == 0) return gap2 < cutoff2 ? Verdict::take : Verdict::skip;
    const float beyond = gap2 - cutoff2 - square(cell.radius);
    if (beyond > 0 && square(beyond) > 4 * cutoff2 * square(cell.radius)) return Verdict::skip;
    const bool is_far = square(cell.radius) < square(widest_angle) * gap2 &&
                        static_cast<float>(cell.center.charge) * cell.spread2 <= group.allowed * square(gap2);
    return is_far ? Verdict::take : Verdict::open;
  }

  /// Adds a source, given the field that it would have with no screening.
  template <bool Brief, bool WithEnergy>
  MOTE_HOST_DEVICE void add(FieldSum<Real>& sum, Real mass, Vec3<Real> apart, Real r2,
                            const PointField<Real>& field) const {
    const PairResult<Real> cloud = screening.template at<Brief>(r2);
    const bool is_near = r2 < screening.cutoff2;
    sum.pull = scale_add(is_near ? mass * (field.pull - cloud.force_over_r) : 0, apart, sum.pull);
    if constexpr (WithEnergy) {
      // A body has no depth from itself, but the mesh has given it its own cloud's.
      const Real own = r2 > 0 ? field.depth : 0;
      sum.depth += is_near ? mass * (own - cloud.energy) : 0;
      sum.softening_slope += is_near ? mass * std::fma(-r2, field.pull, own) : 0;
    }
  }

  MOTE_HOST_DEVICE FieldSum<Real> mesh_field(int32_t slot) const {
    const MeshReading<Real> reading = fields[slot];
    const Real per_mass = 1 / bodies[slot].charge;
    const Vec3<Real> edges = scaled(size.as<Real>(), spacing);
    return {{-reading.force.x * per_mass / edges.x, -reading.force.y * per_mass / edges.y,
             -reading.force.z * per_mass / edges.z},
            2 * reading.energy * per_mass};
  }

  template <bool WithEnergy>
  MOTE_HOST_DEVICE void finish(int32_t slot, const FieldSum<Real>& near) const {
    const FieldSum<Real> far = mesh_field(slot);
    fields[slot] = {far.depth + near.depth, far.pull + near.pull};
    if constexpr (WithEnergy) softening_slopes[slot] = near.softening_slope;
  }
};

/// Each element is a group, which walks down from the highest level and sums its sources.
template <class Real>
struct WalkGroups {
  Tree<Real> tree;
  int levels = 0;
  int32_t first_on_top = 0;
  bool with_energy = false;
};

}  // namespace mote::periodic
