// A multiple's stars as nested two-body orbits: Jacobi coordinates on the tree that joins the closest first.
#pragma once

#include "kernels/gravity/kepler.hpp"
#include "kernels/hermite/hermite_state.hpp"

namespace mote {

struct TwoBodyState {
  Vec3d at, velocity;

  /// Returns 1 / a, which is not above zero unless the orbit is bound.
  MOTE_HOST_DEVICE double per_axis(double gm) const { return 2 / norm(at) - norm2(velocity) / gm; }
  MOTE_HOST_DEVICE double mean_motion(double gm) const {
    const double inverse = per_axis(gm);
    return inverse > 0 ? std::sqrt(gm * inverse) * inverse : 0;
  }
  /// This is infinite unless the orbit is bound.
  MOTE_HOST_DEVICE double apocentre(double gm) const {
    const double inverse = per_axis(gm);
    return inverse > 0
               ? (1 + std::sqrt(std::fmax(1 - norm2(cross(at, velocity)) * inverse / gm, 0.0))) / inverse
               : HUGE_VAL;
  }
  /// Returns the time in which the separation changes by about its own size.
  MOTE_HOST_DEVICE double time_scale(double gm) const {
    const double distance = norm(at);
    return distance / std::sqrt(norm2(velocity) + 2 * gm / distance);
  }
};

struct Hierarchy {
  static constexpr int most_orbits = Multiple::most_stars - 1;

  /// The motion of the second set of stars about the first. A set has a bit for each star.
  struct Orbit {
    uint32_t first = 0, second = 0;
    double first_gm = 0, second_gm = 0;
    TwoBodyState state;

    MOTE_HOST_DEVICE double gm() const { return first_gm + second_gm; }
    MOTE_HOST_DEVICE double reduced() const { return first_gm * second_gm / gm(); }
    MOTE_HOST_DEVICE bool is_of_two_stars() const {
      return (first & (first - 1)) == 0 && (second & (second - 1)) == 0;
    }
    MOTE_HOST_DEVICE int first_star() const { return 63 - leading_zeros(first & -first); }
    /// Returns how far the star moves for each unit by which the separation grows.
    MOTE_HOST_DEVICE double lever(int star) const {
      return (second >> star & 1) != 0 ? first_gm / gm() : (first >> star & 1) != 0 ? -second_gm / gm() : 0;
    }
  };

  int size = 0;
  std::array<double, Multiple::most_stars> gm;
  std::array<double, Multiple::most_stars> owed_angle;
  std::array<Orbit, most_orbits> orbits;  ///< Inner ones come first.

  MOTE_HOST_DEVICE Hierarchy(const HermiteState& state, int32_t node) : size(state.multiples[node].size) {
    std::array<TwoBodyState, Multiple::most_stars> stars;
    for (int k = 0; k < size; ++k) {
      const int32_t star = state.multiples[node].stars[k];
      gm[k] = state.stars[star].gm;
      owed_angle[k] = state.members[star].owed_angle;
      stars[k] = {state.members[star].at, state.members[star].velocity};
    }
    nest(stars);
  }

  MOTE_HOST_DEVICE const Orbit& outermost() const { return orbits[size - 2]; }

  MOTE_HOST_DEVICE TwoBodyState star(int index) const {
    TwoBodyState sum;
    for (int k = 0; k + 1 < size; ++k) {
      const double lever = orbits[k].lever(index);
      sum = {scale_add(lever, orbits[k].state.at, sum.at),
             scale_add(lever, orbits[k].state.velocity, sum.velocity)};
    }
    return sum;
  }

  /// Chooses the tree again. The orbits are left untouched if it is the same, so that they keep their digits.
  MOTE_HOST_DEVICE void renest() {
    if (size == 2) return;
    std::array<TwoBodyState, Multiple::most_stars> stars;
    for (int k = 0; k < size; ++k) stars[k] = star(k);
    const std::array<Orbit, most_orbits> before = orbits;
    nest(stars);
    for (int k = 0; k + 1 < size; ++k) {
      for (int old = 0; old + 1 < size; ++old) {
        if (before[old].first == orbits[k].first && before[old].second == orbits[k].second)
          orbits[k] = before[old];
      }
    }
  }

  /// Moves a pair that has been slowed down on to its true place in its orbit.
  MOTE_HOST_DEVICE void settle(int orbit) {
    Orbit& own = orbits[orbit];
    double& angle = owed_angle[own.first_star()];
    if (!own.is_of_two_stars() || angle == 0) return;
    const double rate = own.state.mean_motion(own.gm());
    if (rate > 0) kepler_drift(own.gm(), angle / rate, own.state.at, own.state.velocity);
    angle = 0;
  }

 private:
  MOTE_HOST_DEVICE void nest(std::array<TwoBodyState, Multiple::most_stars>& centers) {
    std::array<double, Multiple::most_stars> masses = gm;
    std::array<uint32_t, Multiple::most_stars> sets{};
    for (int k = 0; k < size; ++k) sets[k] = 1U << k;
    MOTE_ROLLED
    for (int orbit = 0; orbit + 1 < size; ++orbit) {
      int first = 0;
      int second = 0;
      double fastest = -1;
      for (int i = 0; i < size; ++i) {
        for (int j = i + 1; j < size && sets[i] != 0; ++j) {
          if (sets[j] == 0) continue;
          const double r2 = norm2(centers[j].at - centers[i].at);
          const double rate = size == 2 ? 0 : square((masses[i] + masses[j]) / r2) / r2;
          if (rate <= fastest) continue;
          fastest = rate;
          first = i;
          second = j;
        }
      }
      const TwoBodyState relative{centers[second].at - centers[first].at,
                                  centers[second].velocity - centers[first].velocity};
      orbits[orbit] = {sets[first], sets[second], masses[first], masses[second], relative};
      masses[first] += masses[second];
      const double share = masses[second] / masses[first];
      centers[first] = {scale_add(share, relative.at, centers[first].at),
                        scale_add(share, relative.velocity, centers[first].velocity)};
      sets[first] |= sets[second];
      sets[second] = 0;
    }
  }
};

}  // namespace mote
