// Algorithmic regularisation: leapfrog on the logarithmic Hamiltonian (Mikkola & Tanikawa 1999; Preto &
// Tremaine 1999), which follows a two-body orbit exactly through any pericentre, extrapolated to a step of
// zero.
//
// An inner pair that the rest barely disturb is slowed down (Mikkola & Aarseth 1996; Wang, Nitadori & Makino
// 2020): its own motion is divided by a factor, so that one orbit gathers the disturbance of that many.
#pragma once

#include "kernels/hermite/hierarchy.hpp"
#include "kernels/math/extrapolation.hpp"

namespace mote {

/// A GPU's lanes each run one column of the extrapolation, and all do the rest alike.
using MultipleTeam = LaneTeam<8>;

/// Returns the factor by which an orbit of a multiple is slowed down.
MOTE_HOST_DEVICE double slow_down_of(const Hierarchy& hierarchy, int index, const Surroundings& around,
                                     const MultipleRules& rules) {
  const Hierarchy::Orbit& orbit = hierarchy.orbits[index];
  if (hierarchy.size == 2 || !orbit.is_of_two_stars() || rules.keeps_paths) return 1;
  const double rate = orbit.state.mean_motion(orbit.gm());
  if (rate == 0) return 1;
  double strength = around.strength;
  double time_scale = around.time_scale;
  const auto center_of_pair = [&](int star) {
    TwoBodyState own = hierarchy.star(star);
    for (int k = 0; k + 1 < hierarchy.size; ++k) {
      const Hierarchy::Orbit& inner = hierarchy.orbits[k];
      const double lever = inner.is_of_two_stars() ? inner.lever(star) : 0;
      own = {scale_add(-lever, inner.state.at, own.at),
             scale_add(-lever, inner.state.velocity, own.velocity)};
    }
    return own;
  };
  const TwoBodyState center = center_of_pair(orbit.first_star());
  MOTE_ROLLED
  for (int star = 0; star < hierarchy.size; ++star) {
    if (orbit.lever(star) != 0) continue;
    const TwoBodyState other = center_of_pair(star);
    const TwoBodyState relative{other.at - center.at, other.velocity - center.velocity};
    strength += 2 * hierarchy.gm[star] / (norm2(relative.at) * norm(relative.at));
    time_scale = std::fmin(time_scale, relative.time_scale(orbit.gm() + hierarchy.gm[star]));
  }
  const double reach = orbit.state.apocentre(orbit.gm());
  // The slowed pair must still feel only a weak tide, and go round several times while that changes.
  const double factor = std::fmin(0.1 * rules.weak_tide * orbit.gm() / (strength * reach * reach * reach),
                                  rate * time_scale / (2 * rules.resolved_within));
  return factor > 1 ? factor : 1;
}

class RegularizedMotion {
 public:
  MOTE_HOST_DEVICE RegularizedMotion(const HermiteState& state, const MultipleTeam& team, int32_t node,
                                     Hierarchy& hierarchy)
      : stride(state.multiples[node].stride),
        state_(state),
        team_(team),
        node_(node),
        hierarchy_(hierarchy),
        orbits_(hierarchy.size - 1) {}

  /// Takes the multiple to the time of the pass under way. Returns false if no step is short enough.
  MOTE_HOST_DEVICE bool advance() {
    left_ = state_.clock->since(state_.multiples[node_].tick);
    int failures = 0;
    MOTE_ROLLED
    for (double caution = 1; left_ != 0 && failures < 200;) {
      const double time_scale = prepare();
      // A short way is taken in the ordinary time, which lands exactly.
      is_plain_ = std::abs(left_) < 0.4 * caution * time_scale;
      if (stride == 0) stride = 0.4 * time_scale * depth_;
      const double wanted = caution * depth_ * left_;
      const bool is_whole = !is_plain_ && std::abs(wanted) > stride;
      Point end;
      const double error = extrapolate(is_plain_  ? left_
                                       : is_whole ? std::copysign(stride, left_)
                                                  : wanted,
                                       end);
      const bool holds = error <= 1 && (is_plain_ || std::abs(left_ - end.time) < std::abs(left_) ||
                                        std::abs(end.time) < std::abs(left_));
      if (is_whole && (holds || !(error <= 1)))
        stride *= std::fmin(std::fmax(0.9 * std::pow(error + 1e-4, -1.0 / 15), 0.25), 1.6);
      caution = holds ? 1 : is_whole && !(error <= 1) ? caution : caution / 2;
      failures = holds ? 0 : failures + 1;
      if (holds) accept(end);
    }
    return left_ == 0;
  }

  double stride;

 private:
  static constexpr int columns = 8;

  struct Point {
    std::array<TwoBodyState, Hierarchy::most_orbits> orbits;
    double time = 0;
  };

  /// Chooses the tree and the factors for a step, and returns the shortest time scale.
  MOTE_HOST_DEVICE double prepare() {
    hierarchy_.renest();
    double shortest = HUGE_VAL;
    MOTE_ROLLED
    for (int k = 0; k < orbits_; ++k) {
      pace_[k] = 1 / slow_down_of(hierarchy_, k, state_.multiples[node_].around, state_.rules);
      if (pace_[k] == 1) hierarchy_.settle(k);
      const Hierarchy::Orbit& orbit = hierarchy_.orbits[k];
      reduced_[k] = orbit.reduced();
      for (int star = 0; star <= orbits_; ++star) levers_[star][k] = orbit.lever(star);
      start_.orbits[k] = orbit.state;
      shortest = std::fmin(shortest, orbit.state.time_scale(orbit.gm()) / pace_[k]);
    }
    std::array<Vec3d, Hierarchy::most_orbits> forces;
    depth_ = sum_own_forces(start_, forces);
    binding_ = depth_ - kinetic_of(start_);
    return shortest;
  }

  MOTE_HOST_DEVICE void accept(const Point& end) {
    for (int k = 0; k < orbits_; ++k) {
      Hierarchy::Orbit& orbit = hierarchy_.orbits[k];
      orbit.state = end.orbits[k];
      if (pace_[k] == 1) continue;
      double& angle = hierarchy_.owed_angle[orbit.first_star()];
      angle += orbit.state.mean_motion(orbit.gm()) * end.time * (1 - pace_[k]);
      angle -= 2 * half_turn * std::floor(angle / (2 * half_turn));
    }
    left_ = is_plain_ ? 0 : left_ - end.time;
  }

  MOTE_HOST_DEVICE double kinetic_of(const Point& point) const {
    double sum = 0;
    for (int k = 0; k < orbits_; ++k) sum += pace_[k] * reduced_[k] * norm2(point.orbits[k].velocity);
    return sum / 2;
  }

  /// Sets the force along each orbit, and returns minus the potential energy. Every mass includes G.
  MOTE_HOST_DEVICE double sum_own_forces(const Point& point,
                                         std::array<Vec3d, Hierarchy::most_orbits>& forces) const {
    for (int k = 0; k < orbits_; ++k) forces[k] = {};
    double depth = 0;
    MOTE_ROLLED
    for (int i = 0; i < orbits_; ++i) {
      MOTE_ROLLED
      for (int j = i + 1; j <= orbits_; ++j) {
        Vec3d apart;
        double pace = 1;
        for (int k = 0; k < orbits_; ++k) {
          apart = scale_add(levers_[j][k] - levers_[i][k], point.orbits[k].at, apart);
          if (levers_[j][k] * levers_[i][k] < 0) pace = pace_[k];
        }
        const double inverse = quick_reciprocal_sqrt(norm2(apart));
        const double well = pace * hierarchy_.gm[i] * hierarchy_.gm[j] * inverse;
        depth += well;
        for (int k = 0; k < orbits_; ++k)
          forces[k] =
              scale_add((levers_[i][k] - levers_[j][k]) * well * (inverse * inverse), apart, forces[k]);
      }
    }
    return depth;
  }

  MOTE_HOST_DEVICE void sum_tides(const Point& point,
                                  std::array<Vec3d, Hierarchy::most_orbits>& forces) const {
    for (int k = 0; k < orbits_; ++k)
      forces[k] = state_.multiples[node_].around.weak_tide * point.orbits[k].at * reduced_[k];
    const auto predict = [&](int32_t node) {
      const NodeMotion& motion = state_.motions[node];
      return motion.after(state_.clock->since(motion.tick) - left_ + point.time);
    };
    const Predicted center = predict(node_);
    state_.for_each_perturber(node_, [&](int32_t other) {
      const Star& source = state_.stars[other];
      const MovingBody seen{predict(state_.node_of(other)).from(center), source.gm, {}, source.softening};
      MOTE_ROLLED
      for (int star = 0; star <= orbits_; ++star) {
        MovingBody own;
        for (int k = 0; k < orbits_; ++k) own.at = scale_add(levers_[star][k], point.orbits[k].at, own.at);
        GravityAtBody field;
        state_.query.add_pull_of<false>(own, seen, field);
        for (int k = 0; k < orbits_; ++k)
          forces[k] = scale_add(levers_[star][k] * hierarchy_.gm[star], field.acceleration, forces[k]);
      }
    });
  }

  MOTE_HOST_DEVICE Point leapfrog(double length, int steps) const {
    Point point = start_;
    double binding = binding_;
    const double h = length / steps;
    MOTE_ROLLED
    for (int step = 0; true; ++step) {
      const double share = step == 0 || step == steps ? h / 2 : h;
      const double drift = is_plain_ ? share : share / (kinetic_of(point) + binding);
      point.time += drift;
      for (int k = 0; k < orbits_; ++k)
        point.orbits[k].at = scale_add(drift * pace_[k], point.orbits[k].velocity, point.orbits[k].at);
      if (step == steps) return point;
      std::array<Vec3d, Hierarchy::most_orbits> own;
      std::array<Vec3d, Hierarchy::most_orbits> tides;
      const double depth = sum_own_forces(point, own);
      sum_tides(point, tides);
      const double kick = is_plain_ ? h : h / depth;
      for (int k = 0; k < orbits_; ++k) {
        const Vec3d before = point.orbits[k].velocity;
        point.orbits[k].velocity = scale_add(kick / reduced_[k], own[k] + tides[k], before);
        binding -= kick / 2 * pace_[k] * dot(before + point.orbits[k].velocity, tides[k]);
      }
    }
  }

  /// Combines the team's columns, of which this thread has `count`. Returns the error over what is allowed.
  MOTE_HOST_DEVICE double combine(const Point* results, const ColumnWeight* weights, int count,
                                  Point& best) const {
    constexpr double tolerance = 1e-11;
    const auto weigh = [&](const auto& value_of, auto& sum, auto& error) {
      sum = error = {};
      for (int own = 0; own < count; ++own) {
        sum += value_of(results[own]) * weights[own].best;
        error += value_of(results[own]) * weights[own].error;
      }
      sum = team_.sum(sum);
      error = team_.sum(error);
    };
    double late = 0;
    weigh([](const Point& point) { return point.time; }, best.time, late);
    double worst2 = square(late / best.time);
    MOTE_ROLLED
    for (int k = 0; k < orbits_; ++k) {
      const TwoBodyState& from = start_.orbits[k];
      TwoBodyState change;
      TwoBodyState error;
      weigh([&](const Point& point) { return point.orbits[k].at - from.at; }, change.at, error.at);
      weigh([&](const Point& point) { return point.orbits[k].velocity - from.velocity; }, change.velocity,
            error.velocity);
      const TwoBodyState& end = best.orbits[k] = {from.at + change.at, from.velocity + change.velocity};
      worst2 += norm2(error.at) / norm2(end.at) +
                norm2(error.velocity) / (norm2(end.velocity) + hierarchy_.orbits[k].gm() / norm(end.at));
    }
    return std::sqrt(worst2) / tolerance;
  }

  MOTE_HOST_DEVICE double extrapolate(double length, Point& end) const {
#ifdef __CUDA_ARCH__
    const Point own = leapfrog(length, team_.member + 1);
    const ColumnWeight weight = column_weight(team_.member + 1, columns);
    return combine(&own, &weight, 1, end);
#else
    static constexpr auto weights = [] {
      std::array<std::array<ColumnWeight, columns>, columns> table{};
      for (int used = 1; used <= columns; ++used) table[used - 1] = column_weights<columns>(used);
      return table;
    }();
    std::array<Point, columns> results;
    for (int used = 1; true; ++used) {
      results[used - 1] = leapfrog(length, used);
      if (used < 2) continue;
      const double error = combine(results.data(), weights[used - 1].data(), used, end);
      if (used == columns) return error;
      if (error <= 1) return 0;
    }
#endif
  }

  const HermiteState& state_;
  MultipleTeam team_;
  int32_t node_;
  Hierarchy& hierarchy_;
  int orbits_;
  double left_ = 0;
  bool is_plain_ = false;
  Point start_;
  double depth_ = 0, binding_ = 0;
  std::array<double, Hierarchy::most_orbits> pace_{}, reduced_{};
  std::array<std::array<double, Hierarchy::most_orbits>, Multiple::most_stars> levers_{};
};

}  // namespace mote
