// The Wisdom-Holman map samples all but the central force once in a step. These tests find where that fails:
// where two bodies meet, or one passes its pericentre, in less than a few steps.
//
// Testing every pair costs nearly as much as a step. So the orbits are surveyed now and then, and the steps
// in between are tested only if some orbits come near each other or near the centre.
#pragma once

#include "kernels/gravity/collisions.hpp"
#include "kernels/orbits/stop_event.hpp"
#include "kernels/orbits/wisdom_holman.hpp"

namespace mote {

struct ResolutionRules {
  bool is_on = false;
  bool has_other_pulls = false;  ///< Softening or other terms, which perturb even a lone orbit.
  double softening2 = 0;         ///< The least of any pair.
  double encounter = 0;          ///< until.encounter, or zero.
};

enum class Crowding : int32_t { unknown, crowded, calm };

/// Examines a stepper between the drift and the kick of a step.
template <class ThreadGroup>
class ResolutionTest {
 public:
  using Coordinates = typename ThreadGroup::Coordinates;

  MOTE_HOST_DEVICE static bool is_due(Crowding crowding, int64_t step) {
    return crowding != Crowding::calm || is_survey(step);
  }

  MOTE_HOST_DEVICE ResolutionTest(ThreadGroup& group, const WisdomHolman<ThreadGroup>& stepper,
                                  const ResolutionRules& rules, double dt)
      : group_(group), stepper_(stepper), masses_(stepper.masses()), rules_(rules), dt_(dt) {}

  MOTE_HOST_DEVICE StopEvent look(int64_t step, Crowding& crowding) const {
    const bool is_first = crowding == Crowding::unknown;
    if (is_first || is_survey(step))
      crowding = rules_.is_on && is_crowded() ? Crowding::crowded : Crowding::calm;
    if (!rules_.is_on || (crowding == Crowding::calm && !is_first)) return {};
    const StopEvent own = find_own(is_first);
    if (!group_.any(own.is_made())) return {};
    // The thread with the last such body tells the others.
    const double body = group_.largest(own.is_made() ? own.body : -1);
    const bool tells = own.is_made() && own.body == body;
    const auto kind = static_cast<int32_t>(group_.largest(tells ? static_cast<int32_t>(own.kind) : 0));
    const auto other = static_cast<int32_t>(group_.largest(tells ? own.other : 0));
    return {static_cast<StopEvent::Kind>(kind), static_cast<int32_t>(body), other,
            group_.largest(tells ? own.value : 0)};
  }

 private:
  struct Conic {
    double pericentre, apocentre, e, spin;
  };

  MOTE_HOST_DEVICE static bool is_survey(int64_t step) { return (step & 63) == 0; }
  MOTE_HOST_DEVICE static double cube(double x) { return x * x * x; }

  MOTE_HOST_DEVICE double gm(size_t body) const { return masses_[body].interior * masses_[body].share; }
  /// Returns the cube of a pair's Hill radius, at this distance from the centre.
  MOTE_HOST_DEVICE double hill3(double pair_gm, double distance) const {
    return cube(distance) * pair_gm / (3 * masses_[0].interior);
  }
  /// If until.encounter is at least a quarter of a pair's Hill radius, that condition deals with the pair.
  MOTE_HOST_DEVICE bool is_left_to_until(double pair_hill3) const {
    return cube(4 * rules_.encounter) >= pair_hill3;
  }

  MOTE_HOST_DEVICE Conic conic_of(size_t local) const {
    const Vec3d at = vector_in(stepper_.position, local);
    const Vec3d moving = vector_in(stepper_.velocity, local);
    const double mu = masses_[group_.body_at(local)].interior;
    const double spin2 = norm2(cross(at, moving));
    const double per_axis = 2 / norm(at) - norm2(moving) / mu;
    const double e = std::sqrt(std::fmax(1 - spin2 * per_axis / mu, 0.0));
    return {spin2 / (mu * (1 + e)), per_axis > 0 ? (1 + e) / per_axis : HUGE_VAL, e, std::sqrt(spin2)};
  }

  /// Whether the body turns through a radian at its pericentre within this time, and feels enough besides
  /// the central pull for that to matter. The error in its energy grows as (a / q)^2.
  MOTE_HOST_DEVICE bool turns_within(double time, size_t body, const Conic& orbit) const {
    const double central = masses_[0].interior;
    const double others = masses_[group_.size() - 1].interior - central - gm(body);
    const bool is_perturbed = others > central * (1e-6 * square(std::fmax(1 - orbit.e, 0.0)) + 1e-14);
    return time * orbit.spin >= square(orbit.pericentre) && (is_perturbed || rules_.has_other_pulls);
  }

  MOTE_HOST_DEVICE bool is_crowded() const {
    constexpr double margin_in_hill_radii = 4;
    Coordinates ranges = group_.zeros();
    bool crowded = false;
    for (size_t local = 0; local < group_.owned(); ++local) {
      if (group_.body_at(local) == 0) continue;
      const Conic orbit = conic_of(local);
      set_vector(ranges, local, {orbit.pericentre, orbit.apocentre, 0});
      crowded |= turns_within(1.5 * dt_, group_.body_at(local), orbit);
    }
    const auto range_of = group_.share(ranges);
    for (size_t j = 1; j < group_.size() && !crowded; ++j) {
      for (size_t local = 0; local < group_.owned() && masses_[j].share > 0; ++local) {
        const size_t i = group_.body_at(local);
        if (i == 0 || i == j) continue;
        const double inner_end = std::fmin(range_of(i).y, range_of(j).y);
        const double gap = std::fmax(range_of(i).x, range_of(j).x) - inner_end;
        const double pair_hill3 = hill3(gm(i) + gm(j), inner_end);
        crowded |= cube(gap / margin_in_hill_radii) < pair_hill3 && !is_left_to_until(pair_hill3);
      }
    }
    return group_.any(crowded);
  }

  MOTE_HOST_DEVICE StopEvent find_pericentre(size_t local) const {
    const Vec3d at = vector_in(stepper_.position, local);
    const Vec3d moving = vector_in(stepper_.velocity, local);
    // Half a step from the pericentre of a parabola, r . v is 3/4 of v^2 dt.
    const bool passes = norm2(at) < square(1.5 * dt_) * norm2(moving) &&
                        std::abs(dot(at, moving)) <= 0.75 * dt_ * norm2(moving);
    if (!passes) return {};
    const Conic orbit = conic_of(local);
    if (!turns_within(dt_, group_.body_at(local), orbit)) return {};
    return {StopEvent::Kind::pericentre, static_cast<int32_t>(group_.body_at(local)), 0, orbit.pericentre};
  }

  /// The pair's path through the step is taken as straight. `distance` is from the centre.
  MOTE_HOST_DEVICE StopEvent find_pass(double pair_gm, double distance, Vec3d apart, Vec3d closing,
                                       bool is_first) const {
    constexpr double most_radians = 0.1;
    constexpr double most_speed_error = 5e-4;
    const Vec3d half = closing * (dt_ / 2);
    const double miss2 = closest_approach2(apart - half, apart + half) + rules_.softening2;
    const double miss = std::sqrt(miss2);
    const double speed2 = norm2(closing);
    const double pair_hill3 = hill3(pair_gm, distance);
    const bool is_moon = speed2 * miss < 2 * pair_gm && cube(2 * miss) < pair_hill3;
    if (is_left_to_until(pair_hill3) && !(is_first && is_moon)) return {};
    // A slow pair is deflected too much if it turns by more than `most_radians` in a step.
    const bool swings = speed2 * miss < 8 * pair_gm && cube(miss) < pair_hill3 &&
                        pair_gm * dt_ * dt_ > square(most_radians) * cube(miss);
    // A fast one gets an impulse 2 G m / (b v). The kicks miss all of it if b is much less than v dt, and
    // about 8 exp(-2 pi b / (v dt)) of it beyond, which `missed` follows as far as it matters.
    const double travel4 = square(speed2 * dt_ * dt_);
    const double missed = travel4 / (travel4 + 80 * miss2 * miss2);
    const bool flies_by = square(2 * pair_gm * missed) * distance >
                          square(most_speed_error) * masses_[0].interior * miss2 * speed2;
    if (!swings && !flies_by) return {};
    return {is_moon ? StopEvent::Kind::moon : StopEvent::Kind::close_pass, 0, 0, miss};
  }

  /// Searches the bodies that this thread owns.
  MOTE_HOST_DEVICE StopEvent find_own(bool is_first) const {
    Coordinates velocity = stepper_.velocity;
    stepper_.from_jacobi(velocity);
    const auto at = group_.share(stepper_.inertial, 0);
    const auto moving = group_.share(velocity, 1);
    StopEvent found;
    for (size_t j = 1; j < group_.size(); ++j) {
      if (masses_[j].share == 0) continue;
      const double distance = norm(at(j) - at(0));
      for (size_t local = 0; local < group_.owned(); ++local) {
        const size_t i = group_.body_at(local);
        if (i == 0 || i == j || (masses_[i].share > 0 && i < j) || static_cast<int32_t>(i) <= found.body)
          continue;
        const StopEvent pass =
            find_pass(gm(i) + gm(j), distance, at(i) - at(j), moving(i) - moving(j), is_first);
        if (pass.is_made()) found = {pass.kind, static_cast<int32_t>(i), static_cast<int32_t>(j), pass.value};
      }
    }
    for (size_t local = 0; local < group_.owned(); ++local) {
      if (static_cast<int32_t>(group_.body_at(local)) <= found.body) continue;
      if (const StopEvent turn = find_pericentre(local); turn.is_made()) found = turn;
    }
    return found;
  }

  ThreadGroup& group_;
  const WisdomHolman<ThreadGroup>& stepper_;
  const JacobiMass* masses_;
  const ResolutionRules& rules_;
  double dt_;
};

}  // namespace mote
