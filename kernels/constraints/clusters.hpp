// These operations step a constrained system. Each element takes one cluster, and every particle is in one.
#pragma once

#include "kernels/constraints/rigid.hpp"
#include "kernels/ensembles/coupling.hpp"
#include "kernels/ensembles/fire.hpp"
#include "kernels/ensembles/half_step.hpp"
#include "kernels/particles/tag_index.hpp"

namespace mote {

/// A Cluster adds to Rigid where its atoms are stored.
template <class Shape>
struct Cluster : Rigid<Shape> {
  using PerAtom = typename Rigid<Shape>::PerAtom;
  int32_t replica = 0;
  std::array<int32_t, Shape::most_atoms> index{};
  std::array<Vec3i, Shape::most_atoms> image{};  ///< Of each stored position, relative to the first atom's.

  MOTE_HOST_DEVICE PerAtom load(Vec3Array<double> vectors) const {
    PerAtom values{};
    this->for_each_atom([&](int atom) { values[atom] = vectors.load(index[atom]); });
    return values;
  }
  MOTE_HOST_DEVICE void store(Vec3Array<double> vectors, const PerAtom& values) const {
    this->for_each_atom([&](int atom) { vectors.store(index[atom], values[atom]); });
  }

  MOTE_HOST_DEVICE void kick_all(PerAtom& velocities, const PerAtom& accelerations, double duration) const {
    this->for_each_atom(
        [&](int atom) { velocities[atom] = kick(velocities[atom], accelerations[atom], duration); });
  }

  /// A virtual site is a cluster by itself, which no step moves.
  MOTE_HOST_DEVICE bool is_site() const { return this->inverse_mass[0] == 1 / site_mass; }

  /// Returns the virial of the constraint forces, in mass times velocity squared.
  MOTE_HOST_DEVICE EnergyVirial<double> virial(const ParticleView& particles, const MotionRules& rules,
                                               const PerAtom& accelerations,
                                               const PerAtom& velocities) const {
    PerAtom half_kicks{};
    if (!rules.is_driven(particles, index[0])) {
      half_kicks = this->allowed(accelerations);
      this->for_each_atom([&](int atom) { half_kicks[atom] = rules.half_kick(half_kicks[atom]); });
    }
    const auto forces = this->reactions(accelerations, velocities, half_kicks);
    EnergyVirial<double> energy_virial;
    this->for_each_constraint([&](int constraint) {
      const Vec3d d = this->across(this->at, constraint);
      energy_virial.add_virial(d, d * forces[constraint]);
    });
    return energy_virial;
  }

  template <class Real>
  MOTE_HOST_DEVICE void place_all(AbortFlag abort_flag, const ParticleView& particles,
                                  const DisplacementTest<Real>& lists, const BoxStep& box,
                                  const PerAtom& positions) const {
    this->for_each_atom([&](int atom) {
      const bool is_near = image[atom] == Vec3i{};
      place(abort_flag, particles, lists, box, index[atom],
            is_near ? positions[atom] : positions[atom] + particles.boxes[replica].shift(image[atom]));
    });
  }
};

/// On one rank there is an element for each shape in each replica. On several there is one for each particle
/// that is held, and those of the clusters' first atoms do the work.
template <class Shape>
struct Clusters {
  std::span<const Shape> shapes;
  TagIndex index_of_tag;
  ParticleView particles;
  const int32_t* shape_of_entry;  ///< The shape of which an entry is the first atom, or else negative.

  static constexpr int32_t team_size = 1;  ///< The threads for each element.

  /// Every rank that owns one of a cluster's atoms works out all of it.
  MOTE_HOST_DEVICE bool is_elsewhere(int32_t element) const {
    if (!particles.is_divided) return false;
    const int32_t index = shape_of_entry[particles.entry[element]];
    if (index < 0) return true;
    const PartnerPositions partners_at = partners_of(element, particles, index_of_tag);
    for (int atom = 0; atom < shapes[index].atoms(); ++atom) {
      if (particles.owns(partners_at.index_of(shapes[index].tags[atom]))) return false;
    }
    return true;
  }

  MOTE_HOST_DEVICE int32_t replica_of(int32_t element) const {
    return particles.boxes.size() == 1 ? 0 : element / static_cast<int32_t>(shapes.size());
  }
  MOTE_HOST_DEVICE const Shape& shape_of(int32_t element) const {
    return shapes[particles.is_divided ? shape_of_entry[particles.entry[element]]
                                       : element - replica_of(element) * static_cast<int32_t>(shapes.size())];
  }

  /// `steps` is for a box that has already changed, while the positions have not.
  MOTE_HOST_DEVICE Cluster<Shape> operator()(int32_t element, const BoxStep* steps = nullptr) const {
    return load(element, shape_of(element), steps);
  }

  MOTE_HOST_DEVICE Cluster<Shape> load(int32_t element, const Shape& shape, const BoxStep* steps) const {
    const int32_t replica = replica_of(element);
    const int32_t offset = particles.is_divided ? particles.tag[element] - particles.entry[element]
                                                : replica * particles.per_replica;
    Cluster<Shape> cluster{{shape}, replica};
    Box box = particles.boxes[replica];
    if (steps != nullptr && steps[replica].moves) steps[replica].edges_before.become_edges_of(box);
    cluster.for_each_atom([&](int atom) {
      const int32_t i = index_of_tag[offset + cluster.shape.tags[atom]];
      cluster.index[atom] = i;
      cluster.inverse_mass[atom] = 1 / particles.mass[i];
      cluster.at[atom] = particles.position.load(i);
    });
    // One test for the whole cluster lets a GPU skip all of the rare work at once.
    double spread2 = 0;
    cluster.for_each_atom(
        [&](int atom) { spread2 += atom > 0 ? norm2(cluster.at[atom] - cluster.at[0]) : 0; });
    if (4 * spread2 < square(std::fmin(box.size.x, std::fmin(box.size.y, box.size.z)))) return cluster;
    cluster.for_each_atom([&](int atom) {
      if (atom > 0) cluster.image[atom] = box.nearest_image(cluster.at[atom] - cluster.at[0]);
      if (!(cluster.image[atom] == Vec3i{})) cluster.at[atom] -= box.shift(cluster.image[atom]);
    });
    return cluster;
  }
};

/// A thread runs a cluster's step once, so fetching its instructions takes longer than running them. Most
/// steps are plain: they close and open, with no maps, no change of the box, and nothing else that is
/// optional. Those have versions with far fewer instructions, which give the same bits.
enum class StepVersion { any, plain, plain_with_bath };

/// This is CoupledStep with RATTLE. Scaling every atom with the box and then restoring the distances moves
/// each cluster's centre of mass, so a barostat samples the ensemble of rigid molecules.
template <class Shape, class Real, StepVersion Version = StepVersion::any>
struct ConstrainedStep {
  static constexpr bool is_plain = Version != StepVersion::any;
  using PerAtom = typename Rigid<Shape>::PerAtom;
  Clusters<Shape> clusters;
  CoupledStep<Real> step;

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
    if (!clusters.is_elsewhere(element)) advance(clusters(element, step.opens ? step.box_steps : nullptr));
  }

  MOTE_HOST_DEVICE void advance(const Cluster<Shape>& cluster) const {
    const OpenStep<Real>& plain = step.plain;
    if (cluster.is_site()) return;
    const int driven_group = step.driven_groups.empty() ? 0 : step.driven_groups[cluster.shape.tags[0]];
    PerAtom velocities = cluster.load(plain.particles.velocity);
    if (driven_group == 0) {
      kick_twice(cluster, velocities);
    } else if (step.opens) {
      cluster.for_each_atom([&](int atom) { velocities[atom] = step.driven_velocities[driven_group - 1]; });
    }
    bool is_sound = true;
    cluster.for_each_atom([&](int atom) {
      const double speed2 = norm2(velocities[atom]);
      is_sound &= step.opens ? speed2 * square(plain.dt) < plain.max_travel2 : std::isfinite(speed2);
    });
    if (is_sound && step.opens) is_sound = move(cluster, velocities, driven_group != 0);
    if (is_sound) return cluster.store(plain.particles.velocity, velocities);
    cluster.for_each_atom([&](int atom) {
      report_blow_up(plain.abort_flag, plain.particles, cluster.index[atom], cluster.replica);
    });
  }

  MOTE_HOST_DEVICE static Vec3d through(const UpperTriangular& map, Vec3d velocity) {
    return is_plain ? velocity : map * velocity;
  }

  MOTE_HOST_DEVICE void kick_twice(const Cluster<Shape>& cluster, PerAtom& velocities) const {
    const PerAtom accelerations = cluster.load(step.plain.particles.acceleration);
    const VelocityMaps& maps = step.maps[cluster.replica];
    const double half = step.plain.dt / 2;
    if (step.plain.closes_previous) {
      cluster.kick_all(velocities, accelerations, half);
      cluster.project(velocities);
      cluster.for_each_atom([&](int atom) {
        velocities[atom] = limited(through(maps.closing, velocities[atom]), step.max_speed);
      });
    }
    if (!step.opens) return;
    cluster.for_each_atom([&](int atom) {
      velocities[atom] =
          limited(kick(through(maps.opening, velocities[atom]), accelerations[atom], half), step.max_speed);
    });
  }

  MOTE_HOST_DEVICE bool move(const Cluster<Shape>& cluster, PerAtom& velocities, bool is_driven) const {
    const OpenStep<Real>& plain = step.plain;
    const BoxStep still;
    const BoxStep& box = is_plain ? still : step.box_steps[cluster.replica];
    const bool has_bath =
        is_plain ? Version == StepVersion::plain_with_bath : !is_driven && !plain.baths.empty();
    if (has_bath) cluster.project(velocities);
    PerAtom drifted{};
    cluster.for_each_atom([&](int atom) {
      drifted[atom] = drift(box.enter(cluster.at[atom]), velocities[atom], plain.dt / 2);
      if (has_bath)
        velocities[atom] = limited(plain.thermalized(velocities[atom], cluster.index[atom], cluster.replica),
                                   step.max_speed);
    });
    if (has_bath) cluster.project(velocities);
    cluster.for_each_atom(
        [&](int atom) { drifted[atom] = box.leave(drift(drifted[atom], velocities[atom], plain.dt / 2)); });
    PerAtom restored = drifted;
    if ((!is_driven || box.moves) && !restore(cluster, restored)) return false;
    const double rate = is_driven ? 0 : 1 / plain.dt;
    cluster.for_each_atom([&](int atom) {
      velocities[atom] = scale_add(rate, restored[atom] - drifted[atom], velocities[atom]);
    });
    cluster.place_all(plain.abort_flag, plain.particles, plain.lists, box, restored);
    return true;
  }
};

/// Stores the m v (x) v that the step will close with, and adds the constraints' virial to the terms'.
template <class Shape, class Real>
struct StoreConstrainedStress {
  Clusters<Shape> clusters;
  PerAtomStress<Real> stress;
  MotionRules rules;
  double mv2_to_energy;
  bool is_at_rest;

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
    if (clusters.is_elsewhere(element)) return;
    const Cluster<Shape> cluster = clusters(element);
    const ParticleView& particles = clusters.particles;
    const auto accelerations = cluster.load(particles.acceleration);
    const auto allowed = cluster.allowed(accelerations);
    const bool is_driven = rules.is_driven(particles, cluster.index[0]);
    typename Rigid<Shape>::PerAtom velocities{};
    if (!is_at_rest && !is_driven) {
      velocities = cluster.load(particles.velocity);
      cluster.kick_all(velocities, accelerations, stress.kick_duration);
      cluster.project(velocities);
    }
    EnergyVirial<double> virial;
    cluster.for_each_atom([&](int atom) {
      const int32_t i = cluster.index[atom];
      EnergyVirial<double> motion = rules.correction(particles, i, allowed[atom]);
      if (is_driven) {
        virial += motion;
        motion = {};
      }
      motion.add_virial(velocities[atom], velocities[atom] * particles.mass[i]);
      stress.store(i, 0, motion.as<Real>(), false);
    });
    if (!stress.with_virial) return;
    virial += cluster.virial(particles, rules, accelerations, velocities);
    stress.store(cluster.index[0], stress.components, (virial * mv2_to_energy).template as<Real>(), true);
  }
};

/// Gives each atom its half-step correction, and an equal part of its cluster's virial.
template <class Shape>
struct ConstraintVirial {
  Clusters<Shape> clusters;
  MotionRules rules;
  double mv2_to_energy;
  bool with_kinetic;
  std::span<EnergyVirial<double>> energy_virials;

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
    if (clusters.is_elsewhere(element)) return;
    const Cluster<Shape> cluster = clusters(element);
    const ParticleView& particles = clusters.particles;
    const auto accelerations = cluster.load(particles.acceleration);
    const auto allowed = cluster.allowed(accelerations);
    const EnergyVirial<double> share =
        cluster.virial(particles, rules, accelerations, cluster.load(particles.velocity)) *
        (1.0 / cluster.shape.atoms());
    cluster.for_each_atom([&](int atom) {
      EnergyVirial<double> own = rules.correction(particles, cluster.index[atom], allowed[atom]);
      if (!with_kinetic) own.energy = 0;
      own += share;
      energy_virials[cluster.index[atom]] = own * mv2_to_energy;
    });
  }
};

/// Takes out of velocities or accelerations what the constraints forbid.
template <class Shape>
struct ProjectRates {
  Clusters<Shape> clusters;
  Vec3Array<double> rates;

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
    if (clusters.is_elsewhere(element)) return;
    const Cluster<Shape> cluster = clusters(element);
    auto values = cluster.load(rates);
    cluster.project(values);
    cluster.store(rates, values);
  }
};

/// This is MoveFire with constraints. The accelerations must have been projected already.
template <class Shape, class Real>
struct ConstrainedFire {
  Clusters<Shape> clusters;
  MoveFire<Real> fire;

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
    if (clusters.is_elsewhere(element)) return;
    const Cluster<Shape> cluster = clusters(element, fire.boxes);
    if (cluster.is_site()) return;
    const BoxStep& box = fire.boxes[cluster.replica];
    typename Rigid<Shape>::PerAtom moved{};
    typename Rigid<Shape>::PerAtom velocities{};
    bool is_sound = true;
    cluster.for_each_atom([&](int atom) {
      moved[atom] = fire.moved(cluster.index[atom], cluster.at[atom], velocities[atom]);
      is_sound &= std::isfinite(norm2(velocities[atom]));
    });
    const bool stays = fire.descent.is_held(cluster.index[0]) && !box.moves;
    if (!is_sound || (!stays && !restore(cluster, moved)))
      return report_blow_up(fire.abort_flag, clusters.particles, cluster.index[0], cluster.replica);
    cluster.place_all(fire.abort_flag, clusters.particles, fire.lists, box, moved);
    Rigid<Shape>{cluster.shape, moved, cluster.inverse_mass}.project(velocities);
    cluster.for_each_atom([&](int atom) { fire.descent.velocity(cluster.index[atom]) = velocities[atom]; });
  }
};

/// Steps the SHAKE clusters and the waters in one launch, since each alone leaves a GPU mostly idle.
template <class Real, StepVersion Version>
struct StepSmallClusters {
  Clusters<ShakeCluster> shake_clusters;
  Clusters<Water> waters;
  CoupledStep<Real> step;
  int32_t shake_count;

  /// The waters begin with a warp of their own.
  MOTE_HOST_DEVICE int32_t first_water() const { return divide_up(shake_count, 32) * 32; }

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
    if (element < shake_count) run(shake_clusters, element);
    if (element >= first_water()) run(waters, element - first_water());
  }

  template <class Shape>
  MOTE_HOST_DEVICE void run(const Clusters<Shape>& clusters, int32_t element) const {
    if constexpr (Version == StepVersion::any) {
      ConstrainedStep<Shape, Real>{clusters, step}(element);
    } else {
      // These values are what the host has found. As constants, they let the compiler drop code.
      ConstrainedStep<Shape, Real, Version> own{clusters, step};
      own.clusters.particles.is_divided = false;
      own.clusters.index_of_tag.mask = 0;
      own.step.opens = own.step.plain.closes_previous = true;
      own.step.max_speed = std::numeric_limits<double>::infinity();
      own.step.driven_groups = {};
      own.step.plain.lists = {};
      run_plain(own, own.clusters.shape_of(element), element);
    }
  }

  MOTE_HOST_DEVICE static void run_plain(const ConstrainedStep<Water, Real, Version>& own, Water shape,
                                         int32_t element) {
    own.advance(own.clusters.load(element, shape, nullptr));
  }

  template <int Arms = 0>
  MOTE_HOST_DEVICE static void run_plain(const ConstrainedStep<ShakeCluster, Real, Version>& own,
                                         ShakeCluster shape, int32_t element) {
    if constexpr (Arms < ShakeCluster::most_constraints) {
      if (shape.arms > Arms) return run_plain<Arms + 1>(own, shape, element);
    }
    shape.arms = Arms;
    own.advance(own.clusters.load(element, shape, nullptr));
  }
};

}  // namespace mote
