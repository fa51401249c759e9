// Many small planetary systems in one launch, each with a team that steps it to its own goal or stop
// condition.
#pragma once

#include "kernels/ops/gravity_result.hpp"
#include "kernels/orbits/ias15.hpp"
#include "kernels/orbits/lookout.hpp"
#include "kernels/orbits/resolution.hpp"

namespace mote {

/// One system's way to its goal.
struct Voyage {
  enum class State : int32_t { at_rest, under_way, blew_up };

  State state = State::at_rest;
  bool between_steps = false;
  int64_t step = 0, goal_step = 0;
  double time = 0, goal_time = 0, end_time = 0;  ///< Only ias15 keeps these.
  double dt = 0, owed_drift = 0;                 ///< whfast's.
  Ias15Settings settings;
  OrbitClock clock;
  StopConditions until;
  Sighting sighting;
  Crowding crowding = Crowding::unknown;
};

/// The rest of a voyage, which its team does not keep in registers.
struct VoyageNotes {
  LookoutNotes lookout;
  ResolutionRules resolution;
  Sighting unresolved;
  double worst_energy_error = 0;
};

struct OrbitPass {
  bool is_ias15 = false;
  int32_t most_steps = 0;  ///< In this launch.
  double constant = 0;
  ParticleView particles;  ///< Where a system starts from, and is left after each launch.
  std::span<Voyage> voyages;
  VoyageNotes* notes = nullptr;
  const int32_t* order = nullptr;  ///< For each system, the tag of the body in each place of its team.
  const JacobiMass* jacobi_masses = nullptr;
  double* arrays =
      nullptr;  ///< The steppers', one after another, each with x, y and z of every body in turn.
  Radau radau;

  MOTE_HOST_DEVICE int32_t particle(int32_t system, size_t place) const {
    const int32_t first = system * particles.per_replica;
    return first + order[first + place];
  }
};

/// A team's way to and from the pass's memory.
template <class Team>
struct VoyageStore {
  using Coordinates = typename Team::Coordinates;

  const OrbitPass& pass;
  Team& team;
  int32_t system;
  OrbitClock kept_clock{};

  MOTE_HOST_DEVICE int32_t particle(size_t local) const { return pass.particle(system, team.body_at(local)); }
  MOTE_HOST_DEVICE double* array(int index) const {
    const size_t first = static_cast<size_t>(system) * pass.particles.per_replica + team.body_at(0);
    return pass.arrays + 3 * (static_cast<size_t>(index) * pass.particles.count() + first);
  }
  MOTE_HOST_DEVICE void load(int index, Coordinates& values) const {
    for (size_t i = 0; i < values.size(); ++i) values[i] = array(index)[i];
  }
  MOTE_HOST_DEVICE void store(int index, const Coordinates& values) const {
    for (size_t i = 0; i < values.size(); ++i) array(index)[i] = values[i];
  }
  MOTE_HOST_DEVICE void load(Planes<double> planes, Coordinates& values) const {
    for (size_t local = 0; local < team.owned(); ++local)
      set_vector(values, local, planes.load(particle(local)));
  }
  MOTE_HOST_DEVICE void store(Planes<double> planes, const Coordinates& values) const {
    for (size_t local = 0; local < team.owned(); ++local)
      planes.store(particle(local), vector_in(values, local));
  }
  MOTE_HOST_DEVICE void present(const Coordinates& position, const Coordinates& velocity) const {
    store(pass.particles.position, position);
    store(pass.particles.velocity, velocity);
  }

  MOTE_HOST_DEVICE VoyageNotes& notes() const { return pass.notes[system]; }
  MOTE_HOST_DEVICE Sighting look(Lookout<Team>& lookout, int64_t step, double dt, const Coordinates& position,
                                 const Coordinates& velocity) const {
    double error = 0;
    const Sighting seen = lookout.look(step, dt, position, velocity, error);
    if (error > 0 && team.body_at(0) == 0)
      notes().worst_energy_error = std::fmax(notes().worst_energy_error, error);
    return seen;
  }

  MOTE_HOST_DEVICE void keep(Orbits<Coordinates>& orbits) {
    orbits.for_each_array([&](int index, const Coordinates& values) { store(index, values); });
    kept_clock = orbits.clock;
  }
  MOTE_HOST_DEVICE void take_back(Orbits<Coordinates>& orbits) const {
    orbits.for_each_array([&](int index, Coordinates& values) { load(index, values); });
    orbits.clock = kept_clock;
  }
};

// A pilot takes a system that is under way. After each move() that returns true it wants another, and after
// the last, finish().

template <class Team>
class WhfastPilot {
 public:
  MOTE_HOST_DEVICE WhfastPilot(const OrbitPass& pass, Team& team, int32_t system, Voyage& voyage)
      : store_{pass, team, system},
        voyage_(voyage),
        stepper_(team, pass.jacobi_masses + system * team.size()),
        lookout_(team, voyage.until, pass.notes[system].lookout, voyage.step),
        position_(team.zeros()),
        velocity_(position_),
        steps_left_(pass.most_steps) {}

  MOTE_HOST_DEVICE void start() {
    stepper_.owed_drift = voyage_.owed_drift;
    store_.load(store_.pass.particles.position, stepper_.position);
    store_.load(store_.pass.particles.velocity, stepper_.velocity);
    lookout_.remember(stepper_.position, stepper_.velocity);
    if (stepper_.owed_drift == 0) return stepper_.start();
    store_.load(0, stepper_.position);
    store_.load(1, stepper_.velocity);
  }

  MOTE_HOST_DEVICE bool move() {
    const int64_t step = ++voyage_.step;
    stepper_.drift_to_kick(voyage_.dt);
    if (ResolutionTest<Team>::is_due(voyage_.crowding, step)) test_resolution(step);
    if (!stepper_.kick(voyage_.dt)) {
      voyage_.state = Voyage::State::blew_up;
      position_ = stepper_.inertial;
      velocity_ = store_.team.zeros();
      return false;
    }
    const bool is_last = --steps_left_ == 0 || step == voyage_.goal_step;
    if (!lookout_.is_due(step) && !is_last) return true;
    stepper_.present(position_, velocity_);
    voyage_.sighting = store_.look(lookout_, step, voyage_.dt, position_, velocity_);
    if (voyage_.sighting.is_made() || step == voyage_.goal_step) voyage_.state = Voyage::State::at_rest;
    return !is_last && !voyage_.sighting.is_made();
  }

  MOTE_HOST_DEVICE void finish() {
    store_.present(position_, velocity_);
    store_.store(0, stepper_.position);
    store_.store(1, stepper_.velocity);
    voyage_.owed_drift = stepper_.owed_drift;
  }

 private:
  /// What it finds makes this step the goal.
  MOTE_HOST_DEVICE void test_resolution(int64_t step) {
    const Sighting found = ResolutionTest<Team>(store_.team, stepper_, store_.notes().resolution, voyage_.dt)
                               .look(step, voyage_.crowding);
    if (!found.is_made()) return;
    voyage_.goal_step = step;
    if (store_.team.body_at(0) == 0) store_.notes().unresolved = found;
  }

  VoyageStore<Team> store_;
  Voyage& voyage_;
  WisdomHolman<Team> stepper_;
  Lookout<Team> lookout_;
  typename Team::Coordinates position_, velocity_;
  int32_t steps_left_;
};

template <class Team>
class Ias15Pilot {
 public:
  MOTE_HOST_DEVICE Ias15Pilot(const OrbitPass& pass, Team& team, int32_t system, Voyage& voyage)
      : store_{pass, team, system, voyage.clock},
        voyage_(voyage),
        stepper_(team, pass.radau, voyage.settings),
        lookout_(team, voyage.until, pass.notes[system].lookout, voyage.step),
        steps_left_(pass.most_steps) {}

  MOTE_HOST_DEVICE void start() {
    auto& orbits = stepper_.orbits;
    store_.take_back(orbits);
    if (orbits.clock.dt == 0) {
      store_.load(store_.pass.particles.position, orbits.position);
      store_.load(store_.pass.particles.velocity, orbits.velocity);
      stepper_.start(voyage_.step, voyage_.time);
    }
    lookout_.remember(orbits.position, orbits.velocity);
    voyage_.time = orbits.clock.time;
    voyage_.between_steps = false;
  }

  MOTE_HOST_DEVICE bool move() {
    const Ias15Move move = stepper_.move_towards(voyage_.goal_time, store_);
    if (move == Ias15Move::tried) return true;
    const auto& orbits = stepper_.orbits;
    const double before = voyage_.time;
    voyage_.time = move == Ias15Move::landed ? voyage_.goal_time : orbits.clock.time;
    voyage_.step = orbits.clock.step;
    if (move == Ias15Move::blew_up) {
      voyage_.state = Voyage::State::blew_up;
      return false;
    }
    voyage_.between_steps = move == Ias15Move::landed && voyage_.time != voyage_.end_time;
    if (!voyage_.between_steps && lookout_.is_due(voyage_.step))
      voyage_.sighting =
          store_.look(lookout_, voyage_.step, voyage_.time - before, orbits.position, orbits.velocity);
    if (voyage_.sighting.is_made() || voyage_.step >= voyage_.goal_step || voyage_.time >= voyage_.goal_time)
      voyage_.state = Voyage::State::at_rest;
    return voyage_.state == Voyage::State::under_way && --steps_left_ > 0;
  }

  MOTE_HOST_DEVICE void finish() {
    store_.present(stepper_.orbits.position, stepper_.orbits.velocity);
    if (!voyage_.between_steps) store_.keep(stepper_.orbits);
    voyage_.clock = store_.kept_clock;
    voyage_.step = voyage_.clock.step;
  }

 private:
  VoyageStore<Team> store_;
  Voyage& voyage_;
  Ias15<Team> stepper_;
  Lookout<Team> lookout_;
  int32_t steps_left_;
};

}  // namespace mote
