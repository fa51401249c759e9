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

  /// `steps` is for a box that has already changed, while the positions have not.
  MOTE_HOST_DEVICE Cluster<Shape> operator()(int32_t element, const BoxStep* steps = nullptr) const {
    const auto count = static_cast<int32_t>(shapes.size());
    const int32_t replica = particles.boxes.size() == 1 ? 0 : element / count;
    const int32_t index =
        particles.is_divided ? shape_of_entry[particles.entry[element]] : element - replica * count;
    const int32_t offset = particles.is_divided ? particles.tag[element] - particles.entry[element]
                                                : replica * particles.per_replica;
    Cluster<Shape> cluster{{shapes[index]}, replica};
    Box box = particles.boxes[replica];
    if (steps != nullptr && steps[replica].moves) steps[replica].edges_before.become_edges_of(box);
    cluster.for_each_atom([&](int atom) {
      const int32_t i = index_of_tag[offset + cluster.shape.tags[atom]];
      cluster.index[atom] = i;
      cluster.inverse_mass[atom] = 1 / particles.mass[i];
      cluster.at[atom] = particles.position.load(i);
    });
    cluster.for_each_atom([&](int atom) {
      if (atom > 0) cluster.image[atom] = box.nearest_image(cluster.at[atom] - cluster.at[0]);
      if (!(cluster.image[atom] == Vec3i{})) cluster.at[atom] -= box.shift(cluster.image[atom]);
    });
    return cluster;
  }
};

/// This is CoupledStep with RATTLE. Scaling every atom with the box and then restoring the distances moves
/// each cluster's centre of mass, so a barostat samples the ensemble of rigid molecules.
template <class Shape, class Real>
struct ConstrainedStep {
  using PerAtom = typename Rigid<Shape>::PerAtom;
  Clusters<Shape> clusters;
  CoupledStep<Real> step;

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
    if (clusters.is_elsewhere(element)) return;
    const OpenStep<Real>& plain = step.plain;
    const Cluster<Shape> cluster = clusters(element, step.opens ? step.box_steps : nullptr);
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

  MOTE_HOST_DEVICE void kick_twice(const Cluster<Shape>& cluster, PerAtom& velocities) const {
    const PerAtom accelerations = cluster.load(step.plain.particles.acceleration);
    const VelocityMaps& maps = step.maps[cluster.replica];
    const double half = step.plain.dt / 2;
    if (step.plain.closes_previous) {
      cluster.kick_all(velocities, accelerations, half);
      cluster.project(velocities);
      cluster.for_each_atom(
          [&](int atom) { velocities[atom] = limited(maps.closing * velocities[atom], step.max_speed); });
    }
    if (!step.opens) return;
    cluster.for_each_atom([&](int atom) {
      velocities[atom] =
          limited(kick(maps.opening * velocities[atom], accelerations[atom], half), step.max_speed);
    });
  }

  MOTE_HOST_DEVICE bool move(const Cluster<Shape>& cluster, PerAtom& velocities, bool is_driven) const {
    const OpenStep<Real>& plain = step.plain;
    const BoxStep& box = step.box_steps[cluster.replica];
    const bool has_bath = !is_driven && !plain.baths.empty();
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

}  // namespace mote
