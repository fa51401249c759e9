// The thread group that steps a system also tests the stage's `until`, and checks the energy.
#pragma once

#include "kernels/gravity/collisions.hpp"
#include "kernels/gravity/invariants.hpp"
#include "kernels/orbits/stop_event.hpp"
#include "kernels/orbits/thread_group.hpp"

namespace mote {

/// Zero stands for a condition that is not given.
struct StopConditions {
  double escape = 0, encounter = 0, energy_error = 0;
  int64_t every = 1;
  uint32_t escaped = 0;  ///< A bit for each place whose body left in an earlier stage.
};

/// A thread group reads these only now and then, and so leaves them in memory. Bodies are indexed by their
/// places in the thread group.
struct StopTestNotes {
  const int32_t* tags = nullptr;
  bool has_reference = false;
  EnergyChecks checks;
  double limit = 0;
  double first_energy = 0;  ///< About the centre of mass, with G times each mass as the mass.
  RestrictedProblem problem;
  const double* first_invariants = nullptr;  ///< By tag. Null if the massless bodies have none.
};

template <class ThreadGroup>
class StopTests {
 public:
  using Coordinates = typename ThreadGroup::Coordinates;

  MOTE_HOST_DEVICE StopTests(ThreadGroup& group, const StopConditions& until, const StopTestNotes& notes,
                             int64_t step)
      : group_(group),
        until_(until),
        notes_(notes),
        next_check_(notes.checks.next_after(step)),
        last_position_(group.zeros()),
        last_velocity_(last_position_) {}

  /// Encounters are sought along each body's path from here.
  MOTE_HOST_DEVICE void remember(const Coordinates& position, const Coordinates& velocity) {
    last_position_ = position;
    last_velocity_ = velocity;
  }

  MOTE_HOST_DEVICE bool is_due(int64_t step) {
    if (until_.encounter > 0 || step == next_check_) return true;
    return (until_.escape > 0 || until_.energy_error > 0) && is_round(step);
  }

  /// `dt` is the time since the last call. An energy check may raise `worst_error`.
  MOTE_HOST_DEVICE StopEvent look(int64_t step, double dt, const Coordinates& position,
                                  const Coordinates& velocity, double& worst_error) {
    const auto at = group_.share(position, 0);
    const auto moving = group_.share(velocity, 1);
    StopEvent found;
    if (until_.encounter > 0) {
      found = find_encounter(dt, at, moving);
      remember(position, velocity);
    }
    const bool is_test = !found.is_made() && is_round(step);
    if (is_test && until_.escape > 0) found = find_escape(at);
    const bool tests_energy = is_test && until_.energy_error > 0;
    if (found.is_made() || (step != next_check_ && !tests_energy) || !notes_.has_reference) return found;
    const double error = energy_error(at, moving);
    if (tests_energy && error > until_.energy_error) return {StopEvent::Kind::energy_error, 0, 0, error};
    if (step != next_check_) return {};
    next_check_ = notes_.checks.next_after(step);
    worst_error = std::fmax(worst_error, error);
    return error > notes_.limit ? StopEvent{StopEvent::Kind::energy_limit} : StopEvent{};
  }

 private:
  /// Tests whether `every` divides the step, and spares most steps a 64-bit division.
  MOTE_HOST_DEVICE bool is_round(int64_t step) {
    if (step > next_round_)
      next_round_ = step - next_round_ <= until_.every
                        ? next_round_ + until_.every
                        : step + (until_.every - step % until_.every) % until_.every;
    return step == next_round_;
  }

  template <class Vectors>
  MOTE_HOST_DEVICE StopEvent find_encounter(double dt, const Vectors& at, const Vectors& moving) const {
    const auto was_at = group_.share(last_position_, 2);
    const auto was_moving = group_.share(last_velocity_, 3);
    const size_t count = group_.size();
    size_t first_pair = count * count;
    for (size_t local = 0; local < group_.owned(); ++local) {
      const size_t i = group_.body_at(local);
      for (size_t turn = 0; turn + 1 < count; ++turn) {
        const size_t j = turn < i ? turn : turn + 1;
        if (group_.mass(j) > 0 && touches(until_.encounter, group_.mass(i) + group_.mass(j),
                                          {was_at(j) - was_at(i), was_moving(j) - was_moving(i),
                                           at(j) - at(i), moving(j) - moving(i), dt}))
          first_pair = std::min(first_pair, notes_.tags[i] * count + notes_.tags[j]);
      }
    }
    if (!group_.any(first_pair < count * count)) return {};
    const auto pair = static_cast<int32_t>(-group_.largest(-static_cast<double>(first_pair)));
    return {StopEvent::Kind::encounter, pair / static_cast<int32_t>(count),
            pair % static_cast<int32_t>(count)};
  }

  MOTE_HOST_DEVICE bool has_escaped(size_t body) const { return (until_.escaped >> body & 1U) != 0; }

  template <class Vectors>
  MOTE_HOST_DEVICE StopEvent find_escape(const Vectors& at) const {
    double mass = 0;
    Vec3d moment;
    for (size_t body = 0; body < group_.size(); ++body) {
      const double own = has_escaped(body) ? 0 : group_.mass(body);
      mass += own;
      moment = scale_add(own, at(body), moment);
    }
    const Vec3d center = moment * (1 / mass);
    StopEvent farthest{StopEvent::Kind::escape};
    for (size_t body = 0; body < group_.size(); ++body) {
      const double distance2 = norm2(at(body) - center);
      if (distance2 > farthest.value && !has_escaped(body))
        farthest = {StopEvent::Kind::escape, static_cast<int32_t>(body), 0, distance2};
    }
    if (farthest.value <= square(until_.escape)) return {};
    return {farthest.kind, notes_.tags[farthest.body], 0, std::sqrt(farthest.value)};
  }

  /// Returns the magnitude of the error that sim/events/energy_error.hpp measures.
  template <class Vectors>
  MOTE_HOST_DEVICE double energy_error(const Vectors& at, const Vectors& moving) const {
    double mass = 0;
    double kinetic = 0;
    double depth = 0;
    Vec3d momentum;
    for (size_t i = 0; i < group_.size(); ++i) {
      const double own = group_.mass(i);
      mass += own;
      kinetic += own * norm2(moving(i)) / 2;
      momentum = scale_add(own, moving(i), momentum);
      for (size_t j = 0; j < i && own > 0; ++j) depth += own * group_.mass(j) / norm(at(j) - at(i));
    }
    const double bulk = norm2(momentum) / (2 * mass);
    double error =
        relative_change(std::abs(kinetic - bulk - depth - notes_.first_energy),
                        std::fmax(energy_scale(notes_.first_energy, depth), energy_resolution * bulk));
    if (notes_.first_invariants == nullptr) return error;
    for (size_t local = 0; local < group_.owned(); ++local) {
      const auto body = static_cast<int32_t>(group_.body_at(local));
      if (group_.mass(body) > 0) continue;
      const RestrictedProblem::Constant now = notes_.problem.constant_of(
          body, at, moving, [](int /*source*/, double r2) { return 1 / std::sqrt(r2); });
      const double first = notes_.first_invariants[notes_.tags[body]];
      error = std::fmax(error, std::abs(now.value - first) / energy_scale(first, now.depth));
    }
    return group_.largest(error);
  }

  ThreadGroup& group_;
  const StopConditions& until_;
  const StopTestNotes& notes_;
  int64_t next_check_;
  int64_t next_round_ = 0;
  Coordinates last_position_, last_velocity_;
};

}  // namespace mote
