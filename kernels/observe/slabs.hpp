// Each of a profile's sums is kept in many copies, so that few threads add to one word at a time.
#pragma once

#include "kernels/constraints/clusters.hpp"
#include "kernels/constraints/network_operations.hpp"
#include "kernels/math/fixed_point.hpp"
#include "kernels/observe/members.hpp"

namespace mote {

/// Holds the slabs of one replica.
struct Slabs {
  /// The first three are of all particles, and the others of those that are not held or moved. The flow's
  /// degrees of freedom are weighted by mass.
  enum Quantity : int32_t {
    count,
    mass,
    momentum,
    free_mass = momentum + 3,
    free_momentum,
    motion = free_momentum + 3,
    degrees,
    flow_degrees,
    quantities
  };

  ParticleView particles;  ///< Of all replicas.
  int32_t replica = 0;
  Members members;
  MotionRules rules;
  int dimensions = 3;
  int axis = 0;
  double low = 0, high = 1;  ///< In fractional coordinates.
  int32_t bins = 0, copies = 0;
  FixedPointSums sums;

  /// Returns -1 for a particle that is in no slab.
  MOTE_HOST_DEVICE int32_t slab_of(int32_t i) const {
    if (members.slot(particles.tag[i]) < 0) return -1;
    const Box& box = particles.boxes[replica];
    // A lattice plane on a slab's lower face belongs to that slab, whatever the rounding.
    double along = box.fractional(particles.position.load(i))[axis] + 1e-12;
    if (box.periodic(axis)) along -= std::floor(along);
    const double place = (along - low) / (high - low) * bins;
    return place < 0 || place >= bins ? -1 : static_cast<int32_t>(place);
  }

  MOTE_HOST_DEVICE void add(int32_t i, int32_t slab, Vec3d acceleration, double own_degrees,
                            double own_flow_degrees) const {
    const size_t first = (static_cast<size_t>(particles.tag[i] % copies) * bins + slab) * quantities;
    const double own_mass = particles.mass[i];
    const Vec3d velocity = particles.velocity.load(i);
    sums.add(first + count, 1.0);
    sums.add(first + mass, own_mass);
    for (int k = 0; k < 3; ++k) sums.add(first + momentum + k, own_mass * velocity[k]);
    if (rules.is_driven(particles, i)) return;
    sums.add(first + free_mass, own_mass);
    for (int k = 0; k < 3; ++k) sums.add(first + free_momentum + k, own_mass * velocity[k]);
    sums.add(first + motion, own_mass * (norm2(velocity) + norm2(rules.half_kick(acceleration))));
    sums.add(first + degrees, own_degrees);
    sums.add(first + flow_degrees, own_flow_degrees);
  }
};

/// Fills the slabs of a system with no constraints.
struct SumSlabs {
  Slabs slabs;

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
    const ParticleView& particles = slabs.particles;
    const int32_t i = slabs.replica * particles.per_replica + element;
    if (const int32_t slab = slabs.slab_of(i); slab >= 0)
      slabs.add(i, slab, particles.acceleration.load(i), slabs.dimensions,
                slabs.dimensions * particles.mass[i]);
  }
};

/// An atom's degrees of freedom are what the constraints leave of a unit velocity along each axis, since the
/// velocities' covariance is kT times that projection over the masses.
template <class Shape>
struct SumClusterSlabs {
  Slabs slabs;
  Clusters<Shape> clusters;

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
    const Cluster<Shape> cluster =
        clusters(slabs.replica * static_cast<int32_t>(clusters.shapes.size()) + element);
    const auto accelerations = cluster.allowed(cluster.load(slabs.particles.acceleration));
    std::array<int32_t, Shape::most_atoms> slab{};
    cluster.for_each_atom([&](int atom) { slab[atom] = slabs.slab_of(cluster.index[atom]); });
    MOTE_ROLLED
    for (int atom = 0; atom < cluster.shape.atoms(); ++atom) {
      if (slab[atom] < 0 || cluster.is_site()) continue;
      double degrees = 0;
      double flow_degrees = 0;
      MOTE_ROLLED
      for (int axis = 0; axis < slabs.dimensions; ++axis) {
        typename Rigid<Shape>::PerAtom response{};
        response[atom][axis] = 1;
        cluster.project(response);
        degrees += response[atom][axis];
        cluster.for_each_atom([&](int other) {
          if (slab[other] == slab[atom]) flow_degrees += response[other][axis] / cluster.inverse_mass[other];
        });
      }
      slabs.add(cluster.index[atom], slab[atom], accelerations[atom], degrees, flow_degrees);
    }
  }
};

/// In a network, the two atoms of each constraint share its degree of freedom by their inverse masses. That
/// is exact for the sum over a slab that holds the whole network.
template <>
struct SumClusterSlabs<Network> {
  Slabs slabs;
  Clusters<Network> clusters;

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
    const ParticleView& particles = slabs.particles;
    const NetworkSolver network =
        clusters(slabs.replica * static_cast<int32_t>(clusters.shapes.size()) * clusters.team_size + element);
    network.load_projected(&NetworkAtom::other, particles.acceleration);
    network.for_each_atom([&](int32_t i, const NetworkAtom& atom) {
      const int32_t slab = slabs.slab_of(i);
      if (slab < 0) return;
      double degrees = slabs.dimensions;
      network.for_each_arm(atom, [&](const LinkState& link, double /*sign*/) {
        degrees -= link.weight * norm2(link.along) / particles.mass[i];
      });
      slabs.add(i, slab, atom.other, degrees, slabs.dimensions * particles.mass[i]);
    });
  }
};

}  // namespace mote
