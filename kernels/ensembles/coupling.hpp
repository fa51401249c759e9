// Between one step's closing half kick and the next one's opening, a whole replica is acted on by the Bussi
// or Nose-Hoover thermostat, the barostat of Martyna, Tobias & Klein in the splitting of Tuckerman et al.
// 2006 or else stochastic cell rescaling (Bernetti & Bussi 2020), and an imposed strain rate. One thread
// works out maps, which a second operation applies to every particle. The tensor m v (x) v ("motion") is
// carried through each map, so one sum a step is enough.
#pragma once

#include "kernels/ensembles/overshoot_limit.hpp"
#include "kernels/ensembles/step_sums.hpp"
#include "kernels/ensembles/thermostats.hpp"
#include "kernels/integrate/strain.hpp"

namespace mote {

enum class Rescaling { none, bussi, nose_hoover };

/// Which components of the strain a barostat or a minimiser controls.
struct FreeStrains {
  UpperTriangular mask;  ///< 1 for each free component, and otherwise 0.
  bool together = false;
  bool xy_together = false;

  MOTE_HOST_DEVICE double degrees() const {
    return together ? 1 : mask.dot_with(mask) - (xy_together ? 1 : 0);
  }

  /// Counts the axes that have this one's strain.
  MOTE_HOST_DEVICE double tied_with(int axis) const {
    return together ? mask.dot_with(mask) : xy_together && axis < 2 ? 2 : 1;
  }

  /// Returns the force on each free component. `stress` is the pressure tensor times the volume.
  MOTE_HOST_DEVICE UpperTriangular excess(UpperTriangular stress, Vec3d pressure, double volume) const {
    stress.diagonal -= pressure * volume;
    if (together) return mask * (stress.dot_with(mask) / mask.dot_with(mask));
    if (xy_together) stress.diagonal.x = stress.diagonal.y = (stress.diagonal.x + stress.diagonal.y) / 2;
    for (int k = 0; k < 6; ++k) stress[k] *= mask[k];
    return stress;
  }
};

/// Targets may differ from one step to the next. Energies and pressures are in the deck's energy unit.
struct CouplingTargets {
  double kt = 0;
  Vec3d pressure;
  double tail_virial = 0;                   ///< Along each axis, times the volume.
  UpperTriangular rate_before, rate_after;  ///< Imposed in the steps on either side.
};

/// Every member is a double, so that a checkpoint can hold the state as an array.
struct CouplingState {
  NoseHooverChain chain, box_chain;
  UpperTriangular rate;  ///< The barostat's strain rate.
  UpperTriangular motion, virial;
  double given_away = 0;  ///< Energy lost to Bussi's bath, and as work against the pressure.
};

struct CouplingRules {
  double dt = 0, mv2_to_energy = 1;
  RandomStream stream;
  Rescaling rescaling = Rescaling::none;
  double retained = 1;                   ///< Bussi's exp(-interval / damping).
  NoseHooverChain::Load load, box_load;  ///< The box has no thermostat if its damping is zero.
  FreeStrains free;
  double box_mass = 0;  ///< Zero without the barostat of Martyna, Tobias & Klein.
  /// Of cell rescaling: the steps in an interval, times the compressibility over three times the damping.
  double mobility = 0;

  /// Adding this energy to the particles' gives the conserved quantity.
  double energy_of(const CouplingState& state, double kt) const {
    return state.given_away + state.chain.energy(kt, load) + state.box_chain.energy(kt, box_load) +
           box_mass * state.rate.dot_with(state.rate) / 2;
  }
};

struct VelocityMaps {
  UpperTriangular closing = UpperTriangular::identity(), opening = UpperTriangular::identity();
};

/// Advances one replica's thermostat and barostat, and makes its maps.
struct Couple {
  CouplingRules rules;
  const CouplingTargets* targets;
  StressSums sums;  ///< Null where the last sums are still good, or nothing needs them.
  bool closes, opens;
  bool is_due;  ///< Between intervals, only the box's last change is brought to its end.
  const Control* control;
  int32_t step_offset;
  CouplingState* states;
  OvershootLimit* limits;
  VelocityMaps* maps;
  ChangingBoxes boxes;

  MOTE_HOST_DEVICE void operator()(int32_t replica) const {
    CouplingState state = states[replica];
    advance(state, maps[replica], replica);
    states[replica] = state;
  }

  MOTE_HOST_DEVICE void advance(CouplingState& state, VelocityMaps& own_maps, int32_t replica) const {
    const CouplingTargets now = *targets;
    const double volume = boxes.steps.empty() ? 1 : boxes.boxes[replica].volume();
    if (sums.sums != nullptr) take_sums(state, now.tail_virial / volume, replica);
    // Opening a step takes the four parts of closing one in reverse.
    UpperTriangular slowing;
    double factor = 1;
    MOTE_ROLLED
    for (int turn = closes ? 0 : 4; turn < (opens ? 8 : 4); ++turn) {
      const bool is_closing = turn < 4;
      const int part = is_closing ? turn : 7 - turn;
      if (part == 0) slowing = slow_with_box(state, is_closing ? targets->rate_before : targets->rate_after);
      if (part == 1) push_box(state, limits[replica], now, volume, is_closing);
      if (part == 2)
        factor = is_closing && is_due && rules.rescaling == Rescaling::bussi ? rescale(state, now)
                                                                             : run_chain(state, now);
      if (part == 3) run_box_chain(state, now);
      if (turn == 3) own_maps.closing = slowing * factor;
      if (turn == 7) own_maps.opening = slowing * factor;
    }
    if (opens && !boxes.steps.empty()) strain_box(state, now, volume, replica);
  }

  MOTE_HOST_DEVICE void take_sums(CouplingState& state, double tail_virial, int32_t replica) const {
    state.motion = sums.motion(replica) * rules.mv2_to_energy;
    if (rules.box_mass > 0 || rules.mobility > 0)
      state.virial = sums.virial(replica) + UpperTriangular::identity() * tail_virial;
  }

  MOTE_HOST_DEVICE UpperTriangular slow_with_box(CouplingState& state, UpperTriangular imposed) const {
    if (boxes.steps.empty()) return UpperTriangular::identity();
    const double jacobian = rules.mobility > 0 ? 0 : state.rate.trace() / rules.load.degrees;
    const UpperTriangular rate = state.rate + imposed + UpperTriangular::identity() * jacobian;
    const UpperTriangular map = (rate * (-rules.dt / 2)).exponential();
    state.motion = map.transform(state.motion);
    return map;
  }

  MOTE_HOST_DEVICE void push_box(CouplingState& state, OvershootLimit& limit, const CouplingTargets& now,
                                 double volume, bool is_closing) const {
    if (rules.mobility > 0) return rescale_box(state, limit, now, volume, is_closing);
    if (rules.box_mass == 0) return;
    const UpperTriangular stress = state.motion + state.virial +
                                   UpperTriangular::identity() * (state.motion.trace() / rules.load.degrees);
    state.rate =
        state.rate + rules.free.excess(stress, now.pressure, volume) * (rules.dt / 2 / rules.box_mass);
  }

  MOTE_HOST_DEVICE UpperTriangular drawn_rate(const UpperTriangular& stress, OvershootLimit& limit,
                                              const CouplingTargets& now, double volume) const {
    limit.adapt(rules.free.excess(stress, now.pressure, volume).diagonal * (1 / volume),
                rules.mobility * rules.dt);
    const double mobility = limit.share * rules.mobility;
    const Vec3d noise =
        normal_vector<double>(random_words(rules.stream.seed, RandomPurpose::cell_rescaling,
                                           control->first_step + step_offset + rules.stream.steps_ahead, 0));
    const double spread = std::sqrt(2 * now.kt * volume / (mobility * rules.dt));
    UpperTriangular rate = rules.free.excess(stress + UpperTriangular{noise * spread}, now.pressure, volume) *
                           (mobility / volume);
    // A clash can give any pressure, and the box must not follow that at once. Noise never reaches the limit.
    constexpr double most_strain = 1e-3;
    const double fastest = std::fmax(most_strain / rules.dt, 10 * spread * mobility / volume);
    const double variance = 2 * now.kt * mobility * rules.dt / volume;
    MOTE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      rate[axis] = std::fmax(-fastest, std::fmin(rate[axis], fastest));
      limit.note_strain(axis, rate[axis] * rules.dt, variance / rules.free.tied_with(axis));
    }
    return rate;
  }

  /// Sets the next step's strain rate. The work that the particles do on the box is counted by the trapezium
  /// rule.
  MOTE_HOST_DEVICE void rescale_box(CouplingState& state, OvershootLimit& limit, const CouplingTargets& now,
                                    double volume, bool is_closing) const {
    const UpperTriangular stress = state.motion + state.virial;
    if (!is_closing) state.rate = is_due ? drawn_rate(stress, limit, now, volume) : UpperTriangular{};
    state.given_away += stress.dot_with(state.rate) * rules.dt / 2;
  }

  MOTE_HOST_DEVICE double run_chain(CouplingState& state, const CouplingTargets& now) const {
    if (rules.rescaling != Rescaling::nose_hoover) return 1;
    const double factor = state.chain.advance(state.motion.trace(), now.kt, rules.load, rules.dt / 2);
    state.motion = state.motion * square(factor);
    return factor;
  }

  MOTE_HOST_DEVICE void run_box_chain(CouplingState& state, const CouplingTargets& now) const {
    if (rules.box_load.damping2 == 0) return;
    state.rate = state.rate * state.box_chain.advance(rules.box_mass * state.rate.dot_with(state.rate),
                                                      now.kt, rules.box_load, rules.dt / 2);
  }

  MOTE_HOST_DEVICE double rescale(CouplingState& state, const CouplingTargets& now) const {
    const double factor =
        bussi_factor(state.motion.trace(), now.kt, rules.load.degrees, rules.retained, rules.stream.seed,
                     control->first_step + step_offset + rules.stream.steps_ahead);
    state.given_away += state.motion.trace() * (1 - square(factor)) / 2;
    state.motion = state.motion * square(factor);
    return factor;
  }

  MOTE_HOST_DEVICE void strain_box(CouplingState& state, const CouplingTargets& now, double volume,
                                   int32_t replica) const {
    const UpperTriangular strain = (state.rate + now.rate_after) * rules.dt;
    const double growth = strain.trace();
    const double mean_volume = volume * (1 + growth / 2 * (1 + growth / 3 * (1 + growth / 4)));
    if (rules.mobility == 0)
      state.given_away += dot(now.pressure, state.rate.diagonal) * rules.dt * mean_volume;
    boxes.strain(replica, strain);
  }
};

/// A box is `driven` by the barostat of Martyna, Tobias & Klein, or by an imposed strain rate.
enum class BoxMotion { none, driven, rescaled };

/// One thread runs this, at the pace at which it can fetch instructions, so each motion has its own version.
template <BoxMotion Motion>
struct CoupleReplicas {
  Couple shared;  ///< Its targets are the first replica's.
  const CouplingRules* rules;

  MOTE_HOST_DEVICE void operator()(int32_t replica) const { of(replica)(replica); }

  MOTE_HOST_DEVICE Couple of(int32_t replica) const {
    Couple own = shared;
    own.rules = rules[replica];
    if (Motion != BoxMotion::rescaled) own.rules.mobility = 0;
    if (Motion != BoxMotion::driven) own.rules.box_mass = own.rules.box_load.damping2 = 0;
    if (Motion == BoxMotion::none) own.boxes.steps = {};
    own.targets += replica;
    return own;
  }
};

/// This is OpenStep and CloseStep plus velocity maps, a changing box, a speed limit and driven groups.
template <class Real>
struct CoupledStep {
  OpenStep<Real> plain;
  bool opens;
  const VelocityMaps* maps;
  const BoxStep* box_steps;
  double max_speed;
  /// By template entry, this is 0, or one more than an index into `driven_velocities`.
  std::span<const std::uint8_t> driven_groups;
  const Vec3d* driven_velocities;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t replica = plain.particles.replica_of(i);
    apply(i, replica, maps[replica]);
  }

  MOTE_HOST_DEVICE void apply(int32_t i, int32_t replica, const VelocityMaps& own_maps) const {
    const ParticleView& particles = plain.particles;
    const int driven_group = driven_groups.empty() ? 0 : driven_groups[particles.entry[i]];
    const Vec3d acceleration = particles.acceleration.load(i);
    const double half = plain.dt / 2;
    Vec3d position = opens ? particles.position.load(i) : Vec3d{};
    Vec3d velocity = particles.velocity.load(i);
    if (driven_group == 0) {
      if (plain.closes_previous)
        velocity = limited(own_maps.closing * kick(velocity, acceleration, half), max_speed);
      if (opens) velocity = limited(kick(own_maps.opening * velocity, acceleration, half), max_speed);
    } else if (opens) {
      velocity = driven_velocities[driven_group - 1];
    }
    if (!(opens ? norm2(velocity) * square(plain.dt) < plain.max_travel2 : std::isfinite(norm2(velocity)))) {
      return report_blow_up(plain.abort_flag, particles, i, replica);
    }
    if (opens) {
      const BoxStep& box = box_steps[replica];
      position = drift(box.enter(position), velocity, half);
      if (driven_group == 0 && !plain.baths.empty())
        velocity = limited(plain.thermalized(velocity, i, replica), max_speed);
      place(plain.abort_flag, particles, plain.lists, box, i, box.leave(drift(position, velocity, half)));
    }
    particles.velocity.store(i, velocity);
  }
};

}  // namespace mote
