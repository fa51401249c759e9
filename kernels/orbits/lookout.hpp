// A stage's `until`, tested by the team that steps the system.
#pragma once

#include "kernels/ops/contacts.hpp"
#include "kernels/orbits/team.hpp"

namespace mote {

/// Zero stands for a condition that is not given.
struct StopConditions {
  double escape = 0, encounter = 0, energy_error = 0;
  double first_energy = 0;  ///< With G times each mass as the mass.
  int64_t every = 1;
};

struct Sighting {
  enum class Kind : int32_t { none, encounter, escape, energy_error };

  Kind kind = Kind::none;
  int32_t body = 0, other = 0;
  double value = 0;  ///< The escaper's distance, or the error.

  MOTE_HOST_DEVICE bool is_made() const { return kind != Kind::none; }
};

template <class Team>
class Lookout {
 public:
  using Coordinates = typename Team::Coordinates;

  MOTE_HOST_DEVICE Lookout(Team& team, const StopConditions& until)
      : team_(team), until_(until), last_position_(team.zeros()), last_velocity_(last_position_) {}

  /// Encounters are sought along each body's path from here.
  MOTE_HOST_DEVICE void remember(const Coordinates& position, const Coordinates& velocity) {
    last_position_ = position;
    last_velocity_ = velocity;
  }

  MOTE_HOST_DEVICE bool is_due(int64_t step) {
    if (until_.encounter > 0) return true;
    return (until_.escape > 0 || until_.energy_error > 0) && is_round(step);
  }

  /// `dt` is the time since the last look.
  MOTE_HOST_DEVICE Sighting look(int64_t step, double dt, const Coordinates& position,
                                 const Coordinates& velocity) {
    const auto at = team_.share(position, 0);
    const auto moving = team_.share(velocity, 1);
    Sighting found;
    if (until_.encounter > 0) {
      found = find_encounter(dt, at, moving);
      remember(position, velocity);
    }
    if (found.is_made() || !is_round(step)) return found;
    if (until_.escape > 0) found = find_escape(at);
    return found.is_made() || until_.energy_error == 0 ? found : find_energy_error(at, moving);
  }

 private:
  /// Spares most steps a 64-bit division.
  MOTE_HOST_DEVICE bool is_round(int64_t step) {
    if (step > next_round_)
      next_round_ = step - next_round_ <= until_.every
                        ? next_round_ + until_.every
                        : step + (until_.every - step % until_.every) % until_.every;
    return step == next_round_;
  }

  template <class Vectors>
  MOTE_HOST_DEVICE Sighting find_encounter(double dt, const Vectors& at, const Vectors& moving) const {
    const auto was_at = team_.share(last_position_, 2);
    const auto was_moving = team_.share(last_velocity_, 3);
    const size_t count = team_.size();
    size_t first_pair = count * count;
    for (size_t local = 0; local < team_.owned(); ++local) {
      const size_t i = team_.body_at(local);
      for (size_t turn = 0; turn + 1 < count; ++turn) {
        const size_t j = turn < i ? turn : turn + 1;
        if (team_.mass(j) > 0 &&
            touches(until_.encounter, team_.mass(i) + team_.mass(j), dt, was_at(j) - was_at(i),
                    was_moving(j) - was_moving(i), at(j) - at(i), moving(j) - moving(i)))
          first_pair = std::min(first_pair, i * count + j);
      }
    }
    if (!team_.any(first_pair < count * count)) return {};
    const auto pair = static_cast<int32_t>(-team_.largest(-static_cast<double>(first_pair)));
    return {Sighting::Kind::encounter, pair / static_cast<int32_t>(count),
            pair % static_cast<int32_t>(count)};
  }

  template <class Vectors>
  MOTE_HOST_DEVICE Sighting find_escape(const Vectors& at) const {
    double mass = 0;
    Vec3d moment;
    for (size_t body = 0; body < team_.size(); ++body) {
      mass += team_.mass(body);
      moment = scale_add(team_.mass(body), at(body), moment);
    }
    const Vec3d center = moment * (1 / mass);
    Sighting farthest{Sighting::Kind::escape};
    for (size_t body = 0; body < team_.size(); ++body) {
      const double distance2 = norm2(at(body) - center);
      if (distance2 > farthest.value)
        farthest = {Sighting::Kind::escape, static_cast<int32_t>(body), 0, distance2};
    }
    if (farthest.value <= square(until_.escape)) return {};
    farthest.value = std::sqrt(farthest.value);
    return farthest;
  }

  template <class Vectors>
  MOTE_HOST_DEVICE Sighting find_energy_error(const Vectors& at, const Vectors& moving) const {
    double energy = 0;
    for (size_t i = 0; i < team_.size(); ++i) {
      if (team_.mass(i) == 0) continue;
      double per_mass = norm2(moving(i)) / 2;
      for (size_t j = 0; j < i; ++j) per_mass -= team_.mass(j) / norm(at(j) - at(i));
      energy += team_.mass(i) * per_mass;
    }
    const double error = std::abs(energy / until_.first_energy - 1);
    return error > until_.energy_error ? Sighting{Sighting::Kind::energy_error, 0, 0, error} : Sighting{};
  }

  Team& team_;
  const StopConditions& until_;
  int64_t next_round_ = 0;
  Coordinates last_position_, last_velocity_;
};

}  // namespace mote
