// One node's step: its forces, the corrector, and the choice of its next step.
#pragma once

#include "kernels/hermite/multiples.hpp"
#include "kernels/hermite/neighbors.hpp"

namespace mote {

/// The cubic through a force and its jerk at both ends of a step.
struct ForceCubic {
  ForceAndJerk end;
  Vec3d snap, crackle;  ///< At the end.
  double dt;

  MOTE_HOST_DEVICE ForceCubic(const ForceAndJerk& start, const ForceAndJerk& now, double length)
      : end(now), dt(length) {
    const Vec3d fall = start.acceleration - now.acceleration;
    crackle = (fall * 12 + (start.jerk + now.jerk) * (6 * dt)) * (1 / (dt * dt * dt));
    snap = (fall * 6 + (start.jerk * 2 + now.jerk * 4) * dt) * (1 / (dt * dt));
  }

  /// These two are what it adds to the motion under the straight line that it begins with.
  MOTE_HOST_DEVICE Vec3d kick() const { return (snap * (1.0 / 6) - crackle * (dt / 8)) * (dt * dt * dt); }
  MOTE_HOST_DEVICE Vec3d travel() const {
    return (snap * (1.0 / 24) - crackle * (dt / 30)) * square(dt * dt);
  }

  /// Returns the square of Aarseth's step, over eta. The force counts as larger by `more`.
  MOTE_HOST_DEVICE double time_scale2(double more, double potential) const {
    // Where forces cancel exactly only rounding is left, whose derivatives would shorten the step without
    // end.
    if (!(norm(snap) * dt * dt * dt > 1e-16 * std::sqrt(std::abs(potential)))) return HUGE_VAL;
    return ((norm(end.acceleration) + more) * norm(snap) + norm2(end.jerk)) /
           (norm(end.jerk) * norm(crackle) + norm2(snap));
  }
};

/// Returns the first level from this one on whose step is short enough, or new_level if none is.
MOTE_HOST_DEVICE int32_t level_for(const HermiteClock& clock, int32_t level, double step2) {
  while (level <= hermite_levels && square(clock.step_on(level)) > step2) ++level;
  return level;
}

/// The step writes nothing that other nodes' steps read. commit() does that afterwards.
class NodeStep {
 public:
  static constexpr int32_t blown_up = new_level + 1;

  MOTE_HOST_DEVICE NodeStep(const HermiteState& state, const NeighborTeam& team, int32_t node)
      : state_(state),
        clock_(*state.clock),
        team_(team),
        node_(node),
        star_(state.stars[node]),
        neighbors_(state, team, node),
        forces_(state.forces[node]),
        time_(clock_.time_at(clock_.tick) + clock_.beyond) {}

  MOTE_HOST_DEVICE void take() {
    const bool is_new = star_.level == new_level;
    const bool is_regular = state_.lists == nullptr || star_.regular_level >= clock_.least_level;
    const Predicted& own = neighbors_.own;
    travel_ = own.travel;
    velocity_ = own.velocity;
    near_ = neighbors_.sum(closest_);
    double step2 = HUGE_VAL;
    if (!is_new) {
      const ForceCubic cubic(forces_.near, {near_.acceleration, near_.jerk},
                             clock_.since(state_.motions[node_].tick));
      correct(cubic);
      forces_.snap = cubic.snap;
      forces_.crackle = cubic.crackle;
      step2 = state_.eta * cubic.time_scale2(norm(forces_.far.acceleration), near_.potential);
    }
    if (!state_.friction.potentials.empty()) step2 = std::fmin(step2, take_outside_step(is_new));
    double regular_step2 = HUGE_VAL;
    const bool has_list = state_.lists == nullptr || !is_regular || take_regular_step(is_new, regular_step2);
    forces_.near = {near_.acceleration, near_.jerk};
    forces_.wish = -1;
    if (has_list && state_.rules.is_on && star_.softening == 0) {
      look_for_partner();
      step2 *= caution();
    }
    if (is_new) step2 = regular_step2 = square(first_step());

    if (state_.lists != nullptr && is_regular) {
      const bool was_early = !is_new && star_.regular_level != forces_.usual_level;
      forces_.usual_level = was_early ? level_for(clock_, forces_.usual_level, regular_step2)
                                      : next_level(star_.regular_level, regular_step2);
    }
    Levels levels{next_level(star_.level, step2), forces_.usual_level};
    levels.level = levels.level > levels.regular_level ? levels.level : levels.regular_level;
    if (!is_new && is_regular_step_urgent(is_regular, levels.level)) levels.regular_level = levels.level;
    if (clock_.beyond > 0) levels = {star_.level, star_.regular_level};
    if (levels.level == new_level || !std::isfinite(norm2(velocity_) + norm2(near_.acceleration)))
      levels.level = blown_up;
    if (is_new && (!has_list || clock_.cycle_time == 0)) levels = {new_level, new_level};
    if (team_.leads()) store(levels, is_regular);
  }

  /// Returns false if the node has blown up.
  MOTE_HOST_DEVICE static bool commit(const HermiteState& state, int32_t node) {
    Levels levels = state.next_levels[node];
    if (levels.level == blown_up) return false;
    if (levels.level == new_level) return true;
    state.motions[node] = state.next_motions[node];
    if (state.stars[node].multiple >= 0)
      levels.level = level_for(*state.clock, levels.level, square(update_multiple(state, node)));
    if (levels.level == new_level) return false;
    state.set_levels(node, levels.level, state.lists == nullptr ? levels.level : levels.regular_level);
    return true;
  }

 private:
  /// A step may at most double, and only where the longer one can begin.
  MOTE_HOST_DEVICE int32_t next_level(int32_t level, double step2) const {
    const int32_t aligned = clock_.aligned_level();
    return level_for(clock_, level == new_level || level - 1 < aligned ? aligned : level - 1, step2);
  }

  /// A regular step moves a node by a correction that grows as the fourth power of its length. Close to
  /// another star that would change the pair's energy, so it is made while it is still small.
  MOTE_HOST_DEVICE bool is_regular_step_urgent(bool has_just_had_one, int32_t level) const {
    const double length = (has_just_had_one ? 0 : clock_.since(forces_.regular_tick)) + clock_.step_on(level);
    const double share2 = square(length / clock_.step_on(forces_.usual_level));
    return state_.lists != nullptr &&
           square(share2 * share2) * norm2(near_.acceleration) > 100 * norm2(forces_.far.acceleration);
  }

  MOTE_HOST_DEVICE void correct(const ForceCubic& cubic) {
    travel_ += cubic.travel();
    velocity_ += cubic.kick();
  }

  /// Returns the square of the step that the potentials allow.
  MOTE_HOST_DEVICE double take_outside_step(bool is_new) {
    const Predicted& own = neighbors_.own;
    GravityAtBody now = external_field(state_.friction.potentials, own.at(), own.velocity, time_);
    add_friction(now);
    const ForceAndJerk before = forces_.outside;
    forces_.outside = {now.acceleration, now.jerk};
    if (is_new) return HUGE_VAL;
    const ForceCubic cubic(before, forces_.outside, clock_.since(state_.motions[node_].tick));
    correct(cubic);
    forces_.snap += cubic.snap;
    forces_.crackle += cubic.crackle;
    // The energy of a cluster's orbit dwarfs its own, so that orbit needs more digits.
    return state_.eta / (state_.sources > 1 ? 16 : 1) * cubic.time_scale2(0, now.potential);
  }

  /// Returns false if a new node must try again for its list of neighbours.
  MOTE_HOST_DEVICE bool take_regular_step(bool is_new, double& step2) {
    const GravityAtBody all = neighbors_.sum_over_all();
    GravityAtBody far = neighbors_.without_them(all);
    if (!is_new) {
      const ForceCubic cubic(forces_.far, {far.acceleration, far.jerk}, clock_.since(forces_.regular_tick));
      correct(cubic);
      step2 = state_.eta * cubic.time_scale2(0, far.potential);
    }
    const int32_t found = state_.query.searches[node_].found;
    const bool has_list = forces_.radius > 0 && found <= HermiteState::most_neighbors;
    if (has_list) {
      neighbors_.renew(found);
      forces_.neighbors = found;
      near_ = neighbors_.sum(closest_);
      far = neighbors_.without_them(all);
    }
    if (star_.multiple >= 0) neighbors_.find_far_tide(far, forces_.radius);
    adjust_radius(found, far.potential);
    forces_.far = {far.acceleration, far.jerk};
    far_potential_ = far.potential;
    // Any list gives the right force, so one that would be too long just leaves the last in place.
    return has_list || !is_new;
  }

  MOTE_HOST_DEVICE void add_friction(GravityAtBody& outside) const {
    if (state_.friction.gm.empty()) return;
    const GravityAtBody field = outside;
    MOTE_ROLLED
    for (int k = 0; k < state_.size_of(node_); ++k) {
      const int32_t star = star_.multiple < 0 ? node_ : state_.multiples[node_].stars[k];
      const GravityAtBody drag =
          state_.friction.with_jerk(field, star, neighbors_.own.at(), neighbors_.own.velocity, time_);
      const double share = star_.multiple < 0 ? 1 : state_.stars[star].gm / state_.multiples[node_].gm;
      outside += {drag.acceleration * share, drag.jerk * share};
    }
  }

  MOTE_HOST_DEVICE void adjust_radius(int32_t found, double potential) {
    const double wanted = state_.wanted_neighbors;
    if (forces_.radius == 0) {
      forces_.radius = std::cbrt(wanted / state_.sources) * state_.total_gm / -potential;
      return;
    }
    const double factor = std::cbrt(wanted / (found + 1));
    forces_.radius = std::fmin(
        forces_.radius * (found > HermiteState::most_neighbors ? factor : std::fmin(std::sqrt(factor), 1.3)),
        state_.total_gm / (2 * std::abs(potential)));
  }

  /// Returns a factor for eta. If the node circles a star or swings round it, its energy is a small
  /// difference of large ones. A massless one needs the most care, since it never joins a multiple and its
  /// error shows in no energy.
  MOTE_HOST_DEVICE double caution() const {
    if (closest_ == Control::none || state_.stars[closest_].softening > 0) return 1;
    const int32_t other = state_.node_of(closest_);
    const double own_gm = state_.gm_of(node_);
    const auto swings = [&](Vec3d apart, Vec3d closing, double gm) {
      return norm2(closing) * norm(apart) < 3 * (own_gm + gm);
    };
    const TwoBodyState center = neighbors_.relative_state(other);
    bool is_close = swings(center.at, center.velocity, state_.gm_of(other));
    if (!is_close && norm2(center.at) < square(3 * state_.extent_of(other))) {
      // The closest was chosen by its multiple's centre.
      for (int k = 0; k < state_.size_of(other); ++k) {
        const int32_t star = state_.multiples[other].stars[k];
        const TwoBodyState offset = seen_in_node(state_, star);
        is_close |= swings(center.at + offset.at, center.velocity + offset.velocity, state_.stars[star].gm);
      }
    }
    return !is_close ? 1 : own_gm > 0 ? 1.0 / 8 : 1.0 / 32;
  }

  MOTE_HOST_DEVICE void look_for_partner() {
    const double own_gm = state_.gm_of(node_);
    const int32_t other = closest_ == Control::none ? node_ : state_.node_of(closest_);
    const double gm = own_gm + state_.gm_of(other);
    const TwoBodyState orbit = other == node_ ? TwoBodyState{} : neighbors_.relative_state(other);
    const bool is_bound = other != node_ && state_.stars[other].softening == 0 &&
                          norm2(orbit.velocity) * norm(orbit.at) < 2 * gm;
    const bool may_wish =
        is_bound && own_gm > 0 && state_.size_of(node_) + state_.size_of(other) <= Multiple::most_stars;
    MOTE_ROLLED
    for (int turn = star_.multiple < 0 ? 1 : 0; turn < (may_wish ? 2 : 1); ++turn) {
      const double extent =
          state_.extent_of(node_) + (turn == 0 ? 0 : orbit.apocentre(gm) + state_.extent_of(other));
      const Surroundings around =
          neighbors_.survey(extent, turn == 0 ? own_gm : gm, turn == 0 ? node_ : other, time_);
      if (turn == 0 && team_.leads()) state_.next_surroundings[node_] = around;
      // The survey misses the tide of the other stars, which is about their pull over the list's radius.
      const bool is_within_list =
          state_.lists == nullptr ||
          (3 * extent < forces_.radius &&
           tidal_ratio(norm(forces_.far.acceleration) / forces_.radius, extent, gm) < 0.01);
      if (turn == 1 && is_within_list && may_join(state_, around, extent, gm)) forces_.wish = other;
    }
  }

  /// A body at rest has no jerk, and one in balance has no acceleration, so no one time scale serves alone.
  MOTE_HOST_DEVICE double first_step() const {
    const ForceAndJerk all = forces_.near + forces_.far + forces_.outside;
    const Surroundings around = neighbors_.survey(0, state_.gm_of(node_), node_, time_);
    // An external potential's zero may be anywhere, so its tide stands in for its depth.
    const double tide = around.outside_strength;
    const double speed = std::sqrt(std::abs(near_.potential) + std::abs(far_potential_) +
                                   (tide > 0 ? norm2(forces_.outside.acceleration) / tide : 0));
    const double pull = norm(all.acceleration);
    const double jerk = norm(all.jerk);
    double scale = std::fmin(speed / pull, std::fmax(pull / jerk, 1e-3 * std::sqrt(speed / jerk)));
    if (!(scale > 0)) scale = HUGE_VAL;
    scale = std::fmin(scale, std::fmin(around.time_scale, 1 / std::sqrt(tide)));
    const double step = std::sqrt(state_.eta) / 8 * scale;
    if (clock_.cycle_time == 0 && step > 0 && std::isfinite(step) && team_.leads()) {
      atomic_max(state_.clock->shortest_start, -std::ilogb(step));
      atomic_max(state_.clock->longest_start, std::ilogb(step));
    }
    return step;
  }

  MOTE_HOST_DEVICE void store(Levels levels, bool is_regular) {
    const ForceAndJerk all = forces_.near + forces_.outside +
                             forces_.far.after(is_regular ? 0 : clock_.since(forces_.regular_tick));
    if (is_regular) forces_.regular_tick = clock_.tick;
    NodeMotion motion{neighbors_.own.base, {}, velocity_, all.acceleration, all.jerk, clock_.tick};
    add_compensated(motion.position, motion.lost, travel_);
    state_.next_motions[node_] = motion;
    state_.next_levels[node_] = levels;
    state_.forces[node_] = forces_;
  }

  const HermiteState& state_;
  const HermiteClock& clock_;
  NeighborTeam team_;
  int32_t node_;
  Star star_;
  Neighbors neighbors_;
  NodeForces forces_;
  double time_;
  Vec3d travel_, velocity_;
  GravityAtBody near_;
  int32_t closest_ = Control::none;
  double far_potential_ = 0;
};

}  // namespace mote
