// One launch steps many small planetary systems. Each has a thread group that takes it to its own goal or
// stop condition.
#pragma once

#include "kernels/gravity/gravity_result.hpp"
#include "kernels/orbits/ias15.hpp"
#include "kernels/orbits/megno.hpp"
#include "kernels/orbits/resolution.hpp"
#include "kernels/orbits/stop_conditions.hpp"

namespace mote {

/// Holds one system's progress towards its goal.
struct SystemState {
  enum class State : int32_t { at_rest, under_way, blew_up };

  State state = State::at_rest;
  bool between_steps = false;
  int64_t step = 0, goal_step = 0;
  double time = 0, goal_time = 0, end_time = 0;  ///< Only ias15 keeps these.
  double dt = 0, owed_drift = 0;                 ///< Only whfast keeps these.
  Ias15Settings settings;
  OrbitClock clock;
  StopConditions until;
  StopEvent stop_event;
  Crowding crowding = Crowding::unknown;
};

/// A thread group leaves this part of a system's state in memory, to save registers.
struct SystemNotes {
  StopTestNotes stop_tests;
  ResolutionRules resolution;
  StopEvent unresolved;
  double worst_energy_error = 0;
  MegnoState megno;
};

struct OrbitPass {
  bool is_ias15 = false;
  int32_t most_steps = 0;  ///< In this launch.
  double constant = 0;
  ParticleView particles;  ///< Where a system starts from, and is left after each launch.
  std::span<SystemState> system_states;
  SystemNotes* notes = nullptr;
  /// For each system, this gives the tag of the body in each place of its thread group.
  const int32_t* order = nullptr;
  const JacobiMass* jacobi_masses = nullptr;
  /// The steppers' arrays lie one after another, each with x, y and z of every body in turn.
  double* arrays = nullptr;
  Radau radau;
  int32_t first_tangent_array = 0;  ///< It is zero without MEGNO.

  MOTE_HOST_DEVICE int32_t particle(int32_t system, size_t place) const {
    const int32_t first = system * particles.per_replica;
    return first + order[first + place];
  }
};

/// A thread group loads and stores its system through this.
template <class ThreadGroup>
struct SystemStore {
  using Coordinates = typename ThreadGroup::Coordinates;

  const OrbitPass& pass;
  ThreadGroup& group;
  int32_t system;
  OrbitClock kept_clock{};

  MOTE_HOST_DEVICE int32_t particle(size_t local) const {
    return pass.particle(system, group.body_at(local));
  }
  MOTE_HOST_DEVICE double* array(int index) const {
    const size_t first = static_cast<size_t>(system) * pass.particles.per_replica + group.body_at(0);
    return pass.arrays + 3 * (static_cast<size_t>(index) * pass.particles.count() + first);
  }
  MOTE_HOST_DEVICE void load(int index, Coordinates& values) const {
    for (size_t i = 0; i < values.size(); ++i) values[i] = array(index)[i];
  }
  MOTE_HOST_DEVICE void store(int index, const Coordinates& values) const {
    for (size_t i = 0; i < values.size(); ++i) array(index)[i] = values[i];
  }
  MOTE_HOST_DEVICE void load(Vec3Array<double> vectors, Coordinates& values) const {
    for (size_t local = 0; local < group.owned(); ++local)
      set_vector(values, local, vectors.load(particle(local)));
  }
  MOTE_HOST_DEVICE void store(Vec3Array<double> vectors, const Coordinates& values) const {
    for (size_t local = 0; local < group.owned(); ++local)
      vectors.store(particle(local), vector_in(values, local));
  }
  MOTE_HOST_DEVICE void present(const Coordinates& position, const Coordinates& velocity) const {
    store(pass.particles.position, position);
    store(pass.particles.velocity, velocity);
  }

  MOTE_HOST_DEVICE SystemNotes& notes() const { return pass.notes[system]; }
  MOTE_HOST_DEVICE StopEvent look(StopTests<ThreadGroup>& stop_tests, int64_t step, double dt,
                                  const Coordinates& position, const Coordinates& velocity) const {
    double error = 0;
    const StopEvent seen = stop_tests.look(step, dt, position, velocity, error);
    if (error > 0 && group.body_at(0) == 0)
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

/// A method's tangent vector, which is loaded for a launch. Without MEGNO it takes no registers.
template <class ThreadGroup, bool WithMegno>
struct StoredTangent {
  MOTE_HOST_DEVICE explicit StoredTangent(const SystemStore<ThreadGroup>& /*store*/) {}
};

template <class ThreadGroup>
struct StoredTangent<ThreadGroup, true> : Tangent<ThreadGroup> {
  MOTE_HOST_DEVICE explicit StoredTangent(const SystemStore<ThreadGroup>& store)
      : Tangent<ThreadGroup>(store.group) {
    store.load(store.pass.first_tangent_array, this->position);
    store.load(store.pass.first_tangent_array + 1, this->velocity);
    this->sums = store.notes().megno.at_step;
  }

  MOTE_HOST_DEVICE void save(const SystemStore<ThreadGroup>& store, const MegnoSums& shown) const {
    store.store(store.pass.first_tangent_array, this->position);
    store.store(store.pass.first_tangent_array + 1, this->velocity);
    if (store.group.body_at(0) == 0) store.notes().megno = {this->sums, shown};
  }
};

// A method steps a system that is under way. Call start(), then move() until it returns false, and then
// finish().

template <class ThreadGroup, bool WithMegno>
class WhfastMethod {
 public:
  MOTE_HOST_DEVICE WhfastMethod(const OrbitPass& pass, ThreadGroup& group, int32_t system,
                                SystemState& system_state)
      : store_{pass, group, system},
        system_state_(system_state),
        stepper_(group, pass.jacobi_masses + system * group.size()),
        stop_tests_(group, system_state.until, pass.notes[system].stop_tests, system_state.step),
        position_(group.zeros()),
        velocity_(position_),
        steps_left_(pass.most_steps) {}

  MOTE_HOST_DEVICE void start() {
    stepper_.owed_drift = system_state_.owed_drift;
    store_.load(store_.pass.particles.position, stepper_.position);
    store_.load(store_.pass.particles.velocity, stepper_.velocity);
    stop_tests_.remember(stepper_.position, stepper_.velocity);
    if (stepper_.owed_drift == 0) return stepper_.start();
    store_.load(0, stepper_.position);
    store_.load(1, stepper_.velocity);
  }

  MOTE_HOST_DEVICE bool move() {
    const int64_t step = ++system_state_.step;
    if constexpr (WithMegno) tangent_.follow(stepper_, system_state_.dt);
    stepper_.drift_to_kick(system_state_.dt);
    if (ResolutionTest<ThreadGroup>::is_due(system_state_.crowding, step)) test_resolution(step);
    if (!stepper_.kick(system_state_.dt)) {
      system_state_.state = SystemState::State::blew_up;
      position_ = stepper_.inertial;
      velocity_ = store_.group.zeros();
      return false;
    }
    const bool is_last = --steps_left_ == 0 || step == system_state_.goal_step;
    if (!stop_tests_.is_due(step) && !is_last) return true;
    stepper_.present(position_, velocity_);
    system_state_.stop_event = store_.look(stop_tests_, step, system_state_.dt, position_, velocity_);
    if (system_state_.stop_event.is_made() || step == system_state_.goal_step)
      system_state_.state = SystemState::State::at_rest;
    return !is_last && !system_state_.stop_event.is_made();
  }

  MOTE_HOST_DEVICE void finish() {
    store_.present(position_, velocity_);
    store_.store(0, stepper_.position);
    store_.store(1, stepper_.velocity);
    system_state_.owed_drift = stepper_.owed_drift;
    if constexpr (WithMegno) tangent_.save(store_, tangent_.sums);
  }

 private:
  /// An encounter or pericentre that the step does not resolve makes this step the goal.
  MOTE_HOST_DEVICE void test_resolution(int64_t step) {
    const StopEvent found =
        ResolutionTest<ThreadGroup>(store_.group, stepper_, store_.notes().resolution, system_state_.dt)
            .look(step, system_state_.crowding);
    if (!found.is_made()) return;
    system_state_.goal_step = step;
    if (store_.group.body_at(0) == 0) store_.notes().unresolved = found;
  }

  SystemStore<ThreadGroup> store_;
  SystemState& system_state_;
  WisdomHolman<ThreadGroup> stepper_;
  StopTests<ThreadGroup> stop_tests_;
  typename ThreadGroup::Coordinates position_, velocity_;
  int32_t steps_left_;
  StoredTangent<ThreadGroup, WithMegno> tangent_{store_};
};

template <class ThreadGroup, bool WithMegno>
class Ias15Method {
 public:
  MOTE_HOST_DEVICE Ias15Method(const OrbitPass& pass, ThreadGroup& group, int32_t system,
                               SystemState& system_state)
      : store_{pass, group, system, system_state.clock},
        system_state_(system_state),
        stepper_(group, pass.radau, system_state.settings),
        stop_tests_(group, system_state.until, pass.notes[system].stop_tests, system_state.step),
        steps_left_(pass.most_steps) {}

  MOTE_HOST_DEVICE void start() {
    auto& orbits = stepper_.orbits;
    store_.take_back(orbits);
    if (orbits.clock.dt == 0) {
      store_.load(store_.pass.particles.position, orbits.position);
      store_.load(store_.pass.particles.velocity, orbits.velocity);
      stepper_.start(system_state_.step, system_state_.time);
    }
    stop_tests_.remember(orbits.position, orbits.velocity);
    system_state_.time = orbits.clock.time;
    system_state_.between_steps = false;
    if constexpr (WithMegno) last_ = {orbits.position, orbits.velocity, orbits.clock.time};
  }

  MOTE_HOST_DEVICE bool move() {
    const Ias15Move move = stepper_.move_towards(system_state_.goal_time, store_);
    if (move == Ias15Move::tried) return true;
    const auto& orbits = stepper_.orbits;
    const double before = system_state_.time;
    system_state_.time = move == Ias15Move::landed ? system_state_.goal_time : orbits.clock.time;
    system_state_.step = orbits.clock.step;
    if (move == Ias15Move::blew_up) {
      system_state_.state = SystemState::State::blew_up;
      return false;
    }
    system_state_.between_steps = move == Ias15Move::landed && system_state_.time != system_state_.end_time;
    if constexpr (WithMegno) {
      if (!system_state_.between_steps) {
        tangent_.follow(last_.position, last_.velocity, orbits.clock.time - last_.time);
        last_ = {orbits.position, orbits.velocity, orbits.clock.time};
      }
    }
    if (!system_state_.between_steps && stop_tests_.is_due(system_state_.step))
      system_state_.stop_event = store_.look(stop_tests_, system_state_.step, system_state_.time - before,
                                             orbits.position, orbits.velocity);
    if (system_state_.stop_event.is_made() || system_state_.step >= system_state_.goal_step ||
        system_state_.time >= system_state_.goal_time)
      system_state_.state = SystemState::State::at_rest;
    return system_state_.state == SystemState::State::under_way && --steps_left_ > 0;
  }

  MOTE_HOST_DEVICE void finish() {
    store_.present(stepper_.orbits.position, stepper_.orbits.velocity);
    if (!system_state_.between_steps) store_.keep(stepper_.orbits);
    system_state_.clock = store_.kept_clock;
    system_state_.step = system_state_.clock.step;
    if constexpr (WithMegno)
      tangent_.save(
          store_, tangent_.foresee(last_.position, last_.velocity, stepper_.orbits.clock.time - last_.time));
  }

 private:
  SystemStore<ThreadGroup> store_;
  SystemState& system_state_;
  Ias15<ThreadGroup> stepper_;
  StopTests<ThreadGroup> stop_tests_;
  int32_t steps_left_;
  StoredTangent<ThreadGroup, WithMegno> tangent_{store_};
  StepStart<typename ThreadGroup::Coordinates> last_;
};

}  // namespace mote
