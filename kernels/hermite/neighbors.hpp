// A team sums over one node's neighbours.
#pragma once

#include "kernels/hermite/hierarchy.hpp"

namespace mote {

using NeighborTeam = LaneTeam<32>;

/// Returns the field of a quadrupole, for each unit of G times its mass, on a body from which it is this far.
MOTE_HOST_DEVICE ForceAndJerk quadrupole_field(const SymmetricTensor& quadrupole,
                                               const TwoBodyState& relative) {
  const auto [apart, closing] = relative;
  const double per_r2 = 1 / norm2(apart);
  const double per_r5 = per_r2 * per_r2 * std::sqrt(per_r2);
  const Vec3d turned = quadrupole * apart;
  const double along = 7.5 * dot(apart, turned) * per_r2;
  const double growth = dot(apart, closing) * per_r2;
  const Vec3d field = (apart * along - turned * 3.0) * per_r5;
  const Vec3d change = closing * along + apart * (15 * dot(closing, turned) * per_r2 - 2 * along * growth) -
                       quadrupole * closing * 3.0;
  return {field, scale_add(-5 * growth, field, change * per_r5)};
}

/// Returns a star's present state relative to its node, as outsiders see it.
MOTE_HOST_DEVICE TwoBodyState seen_in_node(const HermiteState& state, int32_t star) {
  const int32_t node = state.stars[star].multiple;
  if (node < 0) return {};
  const Multiple& multiple = state.multiples[node];
  TwoBodyState own{state.members[star].seen_at, state.members[star].seen_velocity};
  if (multiple.size > 2 || (multiple.tick == state.clock->tick && state.stars[node].is_followed != 0))
    return own;
  // Each star of a pair has a Kepler orbit of its own about their centre of mass.
  const double partner = state.stars[multiple.stars[0] + multiple.stars[1] - star].gm;
  kepler_drift(partner * square(partner / multiple.gm), state.clock->since(multiple.tick), own.at,
               own.velocity);
  return own;
}

/// Adds a star's pull on a node, where one or both are in multiples. `relative` is between their centres.
MOTE_CALLED_ON_GPU void add_pull_with_multiples(const HermiteState& state, int32_t node, int32_t star,
                                                TwoBodyState relative, GravityAtBody& sum) {
  const Star& source = state.stars[star];
  const Star& target = state.stars[node];
  const double distance2 = norm2(relative.at);
  const double limit2 = square(state.rules.resolved_within);
  SymmetricTensor quadrupole;
  bool is_resolved = false;
  for (int side = 0; side < 2; ++side) {
    const int32_t index = side == 0 ? target.multiple : source.multiple;
    if (index < 0) continue;
    const Multiple& multiple = state.multiples[index];
    const double extent2 = square(multiple.extent);
    if (extent2 < 0.01 * state.rules.weak_tide * distance2) continue;
    is_resolved |= distance2 < limit2 * extent2 ||
                   square(multiple.rate) * distance2 <= limit2 * norm2(relative.velocity);
    quadrupole = quadrupole + multiple.quadrupole;
  }
  const TwoBodyState offset = is_resolved ? seen_in_node(state, star) : TwoBodyState{};
  MOTE_ROLLED
  for (int k = 0; k < (is_resolved ? state.size_of(node) : 1); ++k) {
    const bool has_parts = is_resolved && target.multiple >= 0;
    const int32_t part = has_parts ? state.multiples[node].stars[k] : node;
    const TwoBodyState own = has_parts ? seen_in_node(state, part) : TwoBodyState{};
    const double share = has_parts ? state.stars[part].gm / state.multiples[node].gm : 1;
    state.query.add_pull_of<true>(
        {own.at, 0, own.velocity, target.softening},
        {relative.at + offset.at, share * source.gm, relative.velocity + offset.velocity, source.softening},
        sum);
  }
  if (is_resolved || source.softening + target.softening > 0 || quadrupole.diagonal == Vec3d{}) return;
  const ForceAndJerk field = quadrupole_field(quadrupole, relative);
  sum += {field.acceleration * source.gm, field.jerk * source.gm};
}

class Neighbors {
 public:
  MOTE_HOST_DEVICE Neighbors(const HermiteState& state, const NeighborTeam& team, int32_t node)
      : own(state.predict(node)), state_(state), team_(team), node_(node) {}

  MOTE_HOST_DEVICE TwoBodyState relative_state(int32_t node) const {
    const Predicted other = state_.predicted != nullptr ? state_.predicted[node] : state_.predict(node);
    return {other.from(own), other.velocity - own.velocity};
  }

  /// It also finds the star that the node would circle fastest, or Control::none.
  MOTE_HOST_DEVICE GravityAtBody sum(int32_t& closest) const {
    const Star target = state_.stars[node_];
    GravityAtBody field;
    // The square of a period goes as the distance cubed over the mass.
    double least_cube2 = 1;
    double its_gm2 = 0;
    for_each([&](int32_t /*place*/, int32_t star) {
      const Star source = state_.stars[star];
      const TwoBodyState relative = relative_state(source.multiple < 0 ? star : source.multiple);
      const double cube2 = norm2(relative.at) * square(norm2(relative.at));
      if (const double gm2 = square(source.gm + target.gm); cube2 * its_gm2 < least_cube2 * gm2) {
        least_cube2 = cube2;
        its_gm2 = gm2;
        closest = star;
      }
      if (source.multiple < 0 && target.multiple < 0)
        return state_.query.add_pull_of<true>({{}, 0, {}, target.softening},
                                              {relative.at, source.gm, relative.velocity, source.softening},
                                              field);
      GravityAtBody more;
      add_pull_with_multiples(state_, node_, star, relative, more);
      field += more;
    });
    const double period = least_cube2 / its_gm2;
    closest = team_.smallest(period == team_.smallest(period) && its_gm2 > 0 ? closest : Control::none);
    return total_of(field);
  }

  /// Takes from the sum over all stars the very terms that it has for the neighbours.
  MOTE_HOST_DEVICE GravityAtBody without_them(const GravityAtBody& all) const {
    GravityAtBody field;
    const OneSidedSum& query = state_.query;
    const double radius2 = query.searches[node_].radius2;
    for_each([&](int32_t /*place*/, int32_t star) {
      query.is_spline
          ? add_pull_and_search<true>(query.bodies[node_], query.bodies[star], radius2, 0, field)
          : add_pull_and_search<false>(query.bodies[node_], query.bodies[star], radius2, 0, field);
    });
    field = total_of(field);
    return {all.acceleration - field.acceleration, all.jerk - field.jerk, all.potential - field.potential};
  }

  MOTE_HOST_DEVICE GravityAtBody sum_over_all() const {
    const OneSidedSum& query = state_.query;
    GravityAtBody field;
    const auto place = static_cast<size_t>(query.searches[node_].place);
    for (int32_t slice = team_.first(); slice < query.slices(); slice += NeighborTeam::size)
      field += query.partial_sums[static_cast<size_t>(slice) * *query.target_count + place];
    return total_of(field);
  }

  /// Sums the tide of the stars that are no neighbours, unless a bound on it shows that it cannot matter.
  MOTE_HOST_DEVICE void find_far_tide(const GravityAtBody& far, double radius) const {
    Multiple& multiple = state_.multiples[node_];
    const double bound =
        norm(far.acceleration) / radius - far.potential * square(far.potential / state_.total_gm);
    SymmetricTensor tide;
    const auto add = [&](double sign, int32_t star) {
      const MovingBody& source = state_.query.bodies[star];
      const Vec3d apart = source.at - state_.query.bodies[node_].at;
      if (apart == Vec3d{}) return;
      const double inverse = quick_reciprocal_sqrt(state_.softened2(apart, source.softening));
      tide.add_traceless(3 * sign * source.mass * inverse * square(inverse * inverse), apart);
    };
    if (bound > state_.rules.least_tide(multiple.extent, multiple.gm)) {
      for (int32_t star = team_.first(); star < state_.sources; star += NeighborTeam::size) add(1, star);
      for_each([&](int32_t /*place*/, int32_t star) { add(-1, star); });
      tide = total_of(tide);
    }
    if (team_.leads()) multiple.far_tide = tide;
    team_.wait();
  }

  /// Takes the stars that the sum over all has found, in order, since they were stored as the threads came.
  MOTE_HOST_DEVICE void renew(int32_t found) const {
    const int32_t* const stars = state_.query.found_for(node_);
    team_.wait();
    for (int32_t k = team_.first(); k < found; k += NeighborTeam::size) {
      int32_t rank = NeighborTeam::size == 1 ? k : 0;
      for (int32_t other = 0; other < found && NeighborTeam::size > 1; ++other)
        rank += stars[other] < stars[k] ? 1 : 0;
      state_.list_of(node_)[rank] = stars[k];
    }
    if (team_.leads()) state_.forces[node_].neighbors = found;
    team_.wait();
  }

  /// Describes what surrounds something of this size at the node. The stars of `partner` are left out.
  MOTE_HOST_DEVICE Surroundings survey(double extent, double gm, int32_t partner, double time) const {
    Surroundings around;
    SymmetricTensor strong;
    const double matters = state_.rules.least_tide(extent, gm);
    for_each([&](int32_t place, int32_t star) {
      if (state_.node_of(star) == partner) return;
      const Star& source = state_.stars[star];
      const TwoBodyState relative = relative_state(state_.node_of(star));
      const double r2 =
          state_.softened2(relative.at, std::fmax(source.softening, state_.stars[node_].softening));
      const double distance = std::sqrt(r2);
      const double strength = 2 * source.gm / (r2 * distance);
      const bool perturbs = extent == 0 || strength > matters;
      around.nearest = std::fmin(around.nearest, distance);
      around.strength += strength;
      if (perturbs) strong.add_traceless(1.5 * strength / r2, relative.at);
      if (!perturbs) around.weak_tide.add_traceless(1.5 * strength / r2, relative.at);
      if (!perturbs) return;
      around.time_scale = std::fmin(around.time_scale, distance / std::sqrt(norm2(relative.velocity) +
                                                                            2 * (gm + source.gm) / distance));
      around.perturbers[0] |= place < 64 ? uint64_t{1} << place : 0;
      around.perturbers[1] |= place < 64 ? 0 : uint64_t{1} << (place - 64);
    });
    const SymmetricTensor far =
        state_.stars[node_].multiple < 0 ? SymmetricTensor{} : state_.multiples[node_].far_tide;
    const SymmetricTensor outside = outside_tide(time);
    const SymmetricTensor weak = total_of(around.weak_tide) + far + outside;
    return {team_.smallest(around.nearest),
            team_.smallest(around.time_scale),
            team_.sum(around.strength) + far.size() + outside.size(),
            outside.size(),
            total_of(strong) + weak,
            weak,
            {team_.sum(around.perturbers[0]), team_.sum(around.perturbers[1])}};
  }

  const Predicted own;

 private:
  /// Visits this thread's share of the neighbours that are not in the node itself.
  template <class Visit>
  MOTE_HOST_DEVICE void for_each(const Visit& visit) const {
    const int32_t count = state_.neighbors_of(node_);
    for (int32_t place = team_.first(); place < count; place += NeighborTeam::size) {
      const int32_t star = state_.neighbor(node_, place);
      if (state_.node_of(star) != node_) visit(place, star);
    }
  }

  MOTE_HOST_DEVICE GravityAtBody total_of(const GravityAtBody& part) const {
    return {team_.sum(part.acceleration), team_.sum(part.jerk), team_.sum(part.potential)};
  }

  MOTE_HOST_DEVICE SymmetricTensor total_of(const SymmetricTensor& part) const {
    return {team_.sum(part.diagonal), team_.sum(part.off_diagonal)};
  }

  /// A jerk is the tide times the velocity, and what a potential's own motion adds.
  MOTE_HOST_DEVICE SymmetricTensor outside_tide(double time) const {
    if (state_.friction.potentials.empty()) return {};
    std::array<Vec3d, 4> jerks;
    MOTE_ROLLED
    for (int axis = 0; axis < 4; ++axis) {
      Vec3d velocity;
      if (axis < 3) velocity[axis] = 1;
      jerks[axis] = external_field(state_.friction.potentials, own.at(), velocity, time).jerk;
    }
    const Vec3d x = jerks[0] - jerks[3];
    const Vec3d y = jerks[1] - jerks[3];
    return {{x.x, y.y, jerks[2].z - jerks[3].z}, {x.y, x.z, y.z}};
  }

  const HermiteState& state_;
  NeighborTeam team_;
  int32_t node_;
};

}  // namespace mote
