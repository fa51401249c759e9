// These are the operations of clusters.hpp for networks, whose atoms do not fit in registers.
#pragma once

#include "kernels/constraints/clusters.hpp"
#include "kernels/constraints/network.hpp"

namespace mote {

/// Each network, or on several ranks each particle that is held, has `team_size` elements.
template <>
struct Clusters<Network> {
  std::span<const Network> shapes;
  TagIndex index_of_tag;
  ParticleView particles;
  const int32_t* shape_of_entry;
  NetworkTables tables;
  int32_t team_size;

  MOTE_HOST_DEVICE bool is_elsewhere(int32_t element) const {
    if (!particles.is_divided) return false;
    const int32_t index = shape_of_entry[particles.entry[element / team_size]];
    if (index < 0) return true;
    const PartnerPositions partners_at = partners_of(element / team_size, particles, index_of_tag);
    for (int32_t atom = 0; atom < shapes[index].atoms; ++atom) {
      if (particles.owns(partners_at.index_of(tables.tags[shapes[index].first_atom + atom]))) return false;
    }
    return true;
  }

  /// `steps` is for a box that has already changed, while the positions have not.
  MOTE_HOST_DEVICE NetworkSolver operator()(int32_t element, const BoxStep* steps = nullptr) const {
    const int32_t item = element / team_size;
    const auto count = static_cast<int32_t>(shapes.size());
    const int32_t replica = particles.is_divided ? 0 : item / count;
    const int32_t index =
        particles.is_divided ? shape_of_entry[particles.entry[item]] : item - replica * count;
    const int32_t offset =
        particles.is_divided ? particles.tag[item] - particles.entry[item] : replica * particles.per_replica;
    const NetworkSolver solver{{team_size, element % team_size},
                               shapes[index],
                               tables,
                               index_of_tag,
                               offset,
                               particles.mass.data(),
                               replica};
    Box box = particles.boxes[replica];
    if (steps != nullptr && steps[replica].moves) steps[replica].edges_before.become_edges_of(box);
    solver.measure(box, [&](int32_t i) { return particles.position.load(i); });
    return solver;
  }
};

/// Whether every atom passes the test.
template <class Test>
MOTE_HOST_DEVICE bool holds_throughout(const NetworkSolver& network, const Test& test) {
  double failures = 0;
  network.for_each_atom([&](int32_t /*i*/, const NetworkAtom& atom) { failures += test(atom) ? 0 : 1; });
  return network.team.sum(failures) == 0;
}

/// Blames the atom with the largest acceleration, since in a large network most have nothing to do with the
/// failure.
MOTE_HOST_DEVICE void report_network(AbortFlag abort_flag, const ParticleView& particles,
                                     const NetworkSolver& network) {
  if (network.team.member != 0) return;
  int32_t culprit = -1;
  double largest = -1;
  for (int32_t k = 0; k < network.network.atoms && !std::isnan(largest); ++k) {
    const int32_t i = network.index_of(network.tables.tags[network.network.first_atom + k]);
    const double pull = norm2(particles.acceleration.load(i));
    if (pull <= largest) continue;
    culprit = i;
    largest = pull;
  }
  report_blow_up(abort_flag, particles, culprit, network.replica);
}

template <class Real>
struct ConstrainedStep<Network, Real, StepVersion::any> {
  Clusters<Network> clusters;
  CoupledStep<Real> step;

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
    if (clusters.is_elsewhere(element)) return;
    const OpenStep<Real>& plain = step.plain;
    const NetworkSolver network = clusters(element, step.opens ? step.box_steps : nullptr);
    const int driven_group = step.driven_groups.empty() ? 0 : step.driven_groups[network.first_tag()];
    network.for_each_atom([&](int32_t i, NetworkAtom& atom) {
      atom.velocity = driven_group != 0 && step.opens ? step.driven_velocities[driven_group - 1]
                                                      : plain.particles.velocity.load(i);
    });
    if (driven_group == 0) kick_twice(network);
    const bool is_sound = holds_throughout(network, [&](const NetworkAtom& atom) {
      const double speed2 = norm2(atom.velocity);
      return step.opens ? speed2 * square(plain.dt) < plain.max_travel2 : std::isfinite(speed2);
    });
    if (!is_sound || (step.opens && !move(network, driven_group != 0)))
      return report_network(plain.abort_flag, plain.particles, network);
    network.for_each_atom(
        [&](int32_t i, const NetworkAtom& atom) { plain.particles.velocity.store(i, atom.velocity); });
  }

  MOTE_HOST_DEVICE void kick_twice(const NetworkSolver& network) const {
    const Vec3Array<double> accelerations = step.plain.particles.acceleration;
    const VelocityMaps& maps = step.maps[network.replica];
    const double half = step.plain.dt / 2;
    if (step.plain.closes_previous) {
      network.for_each_atom([&](int32_t i, NetworkAtom& atom) {
        atom.velocity = kick(atom.velocity, accelerations.load(i), half);
      });
      network.project(&NetworkAtom::velocity);
    }
    network.for_each_atom([&](int32_t i, NetworkAtom& atom) {
      if (step.plain.closes_previous) atom.velocity = limited(maps.closing * atom.velocity, step.max_speed);
      if (step.opens)
        atom.velocity =
            limited(kick(maps.opening * atom.velocity, accelerations.load(i), half), step.max_speed);
    });
  }

  MOTE_HOST_DEVICE bool move(const NetworkSolver& network, bool is_driven) const {
    const OpenStep<Real>& plain = step.plain;
    const BoxStep& box = step.box_steps[network.replica];
    const bool has_bath = !is_driven && !plain.baths.empty();
    if (has_bath) network.project(&NetworkAtom::velocity);
    network.for_each_atom([&](int32_t i, NetworkAtom& atom) {
      atom.drifted = drift(box.enter(plain.particles.position.load(i)), atom.velocity, plain.dt / 2);
      if (has_bath)
        atom.velocity = limited(plain.thermalized(atom.velocity, i, network.replica), step.max_speed);
    });
    if (has_bath) network.project(&NetworkAtom::velocity);
    network.for_each_atom([&](int32_t /*i*/, NetworkAtom& atom) {
      atom.other = atom.drifted = box.leave(drift(atom.drifted, atom.velocity, plain.dt / 2));
    });
    if ((!is_driven || box.moves) &&
        !network.restore(&NetworkAtom::other, plain.particles.boxes[network.replica]))
      return false;
    network.for_each_atom([&](int32_t i, NetworkAtom& atom) {
      atom.velocity = scale_add(is_driven ? 0 : 1 / plain.dt, atom.other - atom.drifted, atom.velocity);
      place(plain.abort_flag, plain.particles, plain.lists, box, i, atom.other);
    });
    return true;
  }
};

/// Finds the constraint forces, as Rigid::reactions() does. The atoms must have their velocities. They are
/// left with the accelerations that the constraints allow, in `other`.
MOTE_HOST_DEVICE void find_reactions(const NetworkSolver& network, const ParticleView& particles,
                                     const MotionRules& rules) {
  network.load_projected(&NetworkAtom::other, particles.acceleration);
  network.for_each_atom([&](int32_t i, NetworkAtom& atom) {
    atom.drifted = rules.is_driven(particles, i) ? Vec3d{} : rules.half_kick(atom.other);
  });
  network.solve(1e-8, [&](const LinkState& link) {
    return -dot(link.along, particles.acceleration.load(link.to) - particles.acceleration.load(link.from)) -
           norm2(network.across(link, &NetworkAtom::velocity)) -
           norm2(network.across(link, &NetworkAtom::drifted));
  });
}

/// Returns an atom's half of the virial of each of its links, in mass times velocity squared.
MOTE_HOST_DEVICE EnergyVirial<double> virial_of(const NetworkSolver& network, const NetworkAtom& atom) {
  EnergyVirial<double> virial;
  network.for_each_arm(atom, [&](const LinkState& link, double /*sign*/) {
    virial.add_virial(link.along, link.along * (link.multiplier / 2));
  });
  return virial;
}

template <class Real>
struct StoreConstrainedStress<Network, Real> {
  Clusters<Network> clusters;
  PerAtomStress<Real> stress;
  MotionRules rules;
  double mv2_to_energy;
  bool is_at_rest;

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
    if (clusters.is_elsewhere(element)) return;
    const NetworkSolver network = clusters(element);
    const ParticleView& particles = clusters.particles;
    const bool is_driven = rules.is_driven(particles, network.index_of(network.first_tag()));
    network.for_each_atom([&](int32_t i, NetworkAtom& atom) {
      atom.velocity = is_at_rest || is_driven ? Vec3d{}
                                              : kick(particles.velocity.load(i),
                                                     particles.acceleration.load(i), stress.kick_duration);
    });
    network.project(&NetworkAtom::velocity);
    if (stress.with_virial) {
      find_reactions(network, particles, rules);
    } else {
      network.load_projected(&NetworkAtom::other, particles.acceleration);
    }
    network.for_each_atom([&](int32_t i, const NetworkAtom& atom) {
      const EnergyVirial<double> correction = rules.correction(particles, i, atom.other);
      EnergyVirial<double> motion = is_driven ? EnergyVirial<double>{} : correction;
      motion.add_virial(atom.velocity, atom.velocity * particles.mass[i]);
      stress.store(i, 0, motion.as<Real>(), false);
      if (!stress.with_virial) return;
      EnergyVirial<double> virial = virial_of(network, atom);
      if (is_driven) virial += correction;
      stress.store(i, stress.components, (virial * mv2_to_energy).template as<Real>(), true);
    });
  }
};

template <>
struct ConstraintVirial<Network> {
  Clusters<Network> clusters;
  MotionRules rules;
  double mv2_to_energy;
  bool with_kinetic;
  std::span<EnergyVirial<double>> energy_virials;

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
    if (clusters.is_elsewhere(element)) return;
    const NetworkSolver network = clusters(element);
    const ParticleView& particles = clusters.particles;
    network.for_each_atom([&](int32_t i, NetworkAtom& atom) { atom.velocity = particles.velocity.load(i); });
    find_reactions(network, particles, rules);
    network.for_each_atom([&](int32_t i, const NetworkAtom& atom) {
      EnergyVirial<double> own = rules.correction(particles, i, atom.other);
      if (!with_kinetic) own.energy = 0;
      own += virial_of(network, atom);
      energy_virials[i] = own * mv2_to_energy;
    });
  }
};

template <>
struct ProjectRates<Network> {
  Clusters<Network> clusters;
  Vec3Array<double> rates;

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
    if (clusters.is_elsewhere(element)) return;
    const NetworkSolver network = clusters(element);
    network.load_projected(&NetworkAtom::other, rates);
    network.for_each_atom([&](int32_t i, const NetworkAtom& atom) { rates.store(i, atom.other); });
  }
};

template <class Real>
struct ConstrainedFire<Network, Real> {
  Clusters<Network> clusters;
  MoveFire<Real> fire;

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
    if (clusters.is_elsewhere(element)) return;
    const ParticleView& particles = clusters.particles;
    const NetworkSolver network = clusters(element, fire.boxes);
    const BoxStep& step = fire.boxes[network.replica];
    const Box& box = particles.boxes[network.replica];
    network.for_each_atom([&](int32_t i, NetworkAtom& atom) {
      atom.other = fire.moved(i, particles.position.load(i), atom.velocity);
    });
    const bool stays = fire.descent.is_held(network.index_of(network.first_tag())) && !step.moves;
    if (!holds_throughout(network,
                          [](const NetworkAtom& atom) { return std::isfinite(norm2(atom.velocity)); }) ||
        (!stays && !network.restore(&NetworkAtom::other, box)))
      return report_network(fire.abort_flag, particles, network);
    network.measure(box, [&](int32_t i) { return network.tables.atoms[i].other; });
    network.project(&NetworkAtom::velocity);
    network.for_each_atom([&](int32_t i, const NetworkAtom& atom) {
      place(fire.abort_flag, particles, fire.lists, step, i, atom.other);
      fire.descent.velocity(i) = atom.velocity;
    });
  }
};

}  // namespace mote
