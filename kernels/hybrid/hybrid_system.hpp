// The hybrid integrator is the Wisdom-Holman map in democratic heliocentric coordinates (Duncan, Levison &
// Lee 1998), with the all-or-nothing switching of TRACE (Lu, Hernandez & Rein 2024).
//
// Each step kicks every body by all the others, as if none were close. Bodies that will meet form a group,
// which takes back the kicks among its members and follows their true motion in place of the Kepler drift.
// The bodies that come near the star form a group with it.
#pragma once

#include "kernels/core/lane_team.hpp"
#include "kernels/gravity/body_event.hpp"
#include "kernels/gravity/central_forces.hpp"

namespace mote {

/// Where a body is expected to go in a step, relative to the star.
struct alignas(16) Forecast {
  Vec3d middle;
  double reach = 0;  ///< It meets any body that comes this close.
  Vec3d travel;
  bool is_near_star = false;
  bool is_unresolved = false;  ///< It passes the star too quickly for the kicks of relativity or oblateness.

  MOTE_HOST_DEVICE double reach2_with(const Forecast& other) const {
    return square(reach > other.reach ? reach : other.reach);
  }
  MOTE_HOST_DEVICE bool may_meet(const Forecast& other) const {
    return norm2(other.middle - middle) < std::fma(0.5, norm2(other.travel - travel), 2 * reach2_with(other));
  }
  /// The test takes the two ends of the step alike, so that switching is reversible in time.
  MOTE_HOST_DEVICE bool meets(const Forecast& other) const {
    const Vec3d apart = other.middle - middle;
    const Vec3d half = (other.travel - travel) * 0.5;
    return may_meet(other) && closest_approach2(apart - half, apart + half) < reach2_with(other);
  }
};

/// What a step notes about a body with mass.
struct alignas(16) StepNotes {
  Forecast forecast;
  Sphere kicked;  ///< The body after the opening kick.
  /// A group is a tree whose root is its lowest slot, and that root has a list of its other members.
  int32_t parent_plus_one = 0, first_other = -1, next_other = -1, others = 0;
};

struct MassSums {
  double mass = 0;
  Vec3d momentum, moment;

  MOTE_HOST_DEVICE void add(const Sphere& body) {
    *this = {mass + body.mass, scale_add(body.mass, body.velocity, momentum),
             scale_add(body.mass, body.at, moment)};
  }
  MOTE_HOST_DEVICE static MassSums from(const Totals& t) {
    return {t[0], {t[1], t[2], t[3]}, {t[4], t[5], t[6]}};
  }
  MOTE_HOST_DEVICE Totals totals() const {
    return {mass, momentum.x, momentum.y, momentum.z, moment.x, moment.y, moment.z};
  }
};

/// The inner bodies are the others of the star's group, and the outer bodies all the rest.
struct StepSums {
  static constexpr int parts = 3;

  MassSums outer, inner;
  Vec3d pull;  ///< Of the outer bodies on the star, over G.

  MOTE_HOST_DEVICE static StepSums from(const Totals* t) {
    return {MassSums::from(t[0]), MassSums::from(t[1]), {t[2][0], t[2][1], t[2][2]}};
  }
  MOTE_HOST_DEVICE Totals part(int which) const {
    return which == 0 ? outer.totals() : which == 1 ? inner.totals() : Totals{pull.x, pull.y, pull.z};
  }
};

/// What all the bodies of one step share.
struct StepFrame {
  Vec3d drift;  ///< The velocity of the centre of mass.
  Vec3d first_jump, last_jump;
  double gm = 0;  ///< For the Kepler drifts.
  Sphere star_before, star_after;
  Vec3d star_kick_before, star_kick_after;  ///< The half kicks that the outer bodies give it.
  double group_mass = 0;                    ///< Of the star's group.
  Vec3d shift;                              ///< How far the star has moved within that group.
  Vec3d first_moment;                       ///< Of all bodies, at the step's start.
};

struct HybridStatus {
  enum Halt : uint32_t { condition = 1, overflow = 2, blow_up = 4, unresolved = 8, crowded = 16 };

  int64_t step = 0, goal_step = 0;
  double dt = 0;
  double star_zone = 0;  ///< Within this distance, a step turns an orbit too far for the map.
  int32_t living = 0;
  uint32_t halts = 0;
  int32_t culprit = Control::none;
  // These count what the present step has listed or taken.
  int32_t groups = 0, wide = 0, pool_used = 0, escaping = 0;
  std::array<int32_t, 2> waiting{};  ///< For each part of the massless bodies.
  int32_t most_pool_wanted = 0;
  StepFrame frame;
};

/// A stage's keys. Zero stands for one that is not given.
struct HybridRules {
  double constant = 0;
  int64_t first_step = 0;
  double first_time = 0, whole_dt = 0;
  bool merges = false;
  double logged_distance = 0, until_encounter = 0, until_escape = 0, removal_distance = 0;
  int64_t until_bodies = 0, removal_every = 1;
  bool excuses_escaped = false;  ///< Bodies that begin beyond until_escape do not end the stage.
  double least_reach = 0;
  double spline_radius = 0;  ///< Kicks between sources are softened within it, if they are summed in float.
  Vec3d axis;                ///< Of the disc.
};

/// The forces that are added in half kicks of their own, before and after each step.
struct AddedKicks {
  bool is_on = false;
  CentralForces central;  ///< Its bodies are the slots.
  std::span<const ExternalPotential> external;
  double direction = 1;
};

/// Scratch space comes in these.
struct alignas(16) PoolBlock {
  std::array<std::byte, 128> bytes;
};

/// One system. Slot 0 has the star. Then come the other sources, which pull on everything, then the small
/// bodies, and last the massless. Positions but the star's are relative to the star, and velocities inertial.
/// A body that is gone keeps its slot, with no mass and a negative radius.
struct HybridSystem {
  /// A lone team steps the bodies with mass, if there are no more than this.
  static constexpr int32_t most_for_a_team = max_few_bodies;

  int32_t sources = 0, massive = 0, count = 0;
  int32_t first_slot = 0;  ///< Among those of all systems, by which events name bodies.
  Sphere* bodies = nullptr;
  Vec3d* acceleration = nullptr;  ///< This and the next two are for the bodies with mass.
  double* hill = nullptr;         ///< The Hill radius over the distance from the star.
  StepNotes* notes = nullptr;
  HybridStatus* status = nullptr;
  std::span<PoolBlock> pool;
  EventList events;
  HybridRules rules;
  AddedKicks added;

  MOTE_HOST_DEVICE static bool is_gone(const Sphere& body) { return body.radius < 0; }
  MOTE_HOST_DEVICE static void take_out(Sphere& body) {
    body.mass = 0;
    body.radius = -1;
  }
  MOTE_HOST_DEVICE static double hill_of(double mass, double star_mass) {
    return std::cbrt(mass / (3 * star_mass));
  }

  MOTE_HOST_DEVICE double time() const {
    return rules.first_time + static_cast<double>(status->step - rules.first_step) * rules.whole_dt;
  }

  MOTE_HOST_DEVICE void halt(HybridStatus::Halt reason, int32_t culprit = Control::none) const {
    atomic_or(status->halts, reason);
    atomic_min(status->culprit, culprit);
  }

  /// The event's time counts from the step's start.
  MOTE_HOST_DEVICE void report(BodyEvent event, int32_t slot, int32_t other) const {
    event.body = first_slot + slot;
    event.other = first_slot + other;
    event.step = status->step + 1;
    event.time += time();
    if (!events.add(event)) halt(HybridStatus::overflow);
    if (event.kind == BodyEvent::Kind::condition) halt(HybridStatus::condition);
    if (event.kind == BodyEvent::Kind::merger || event.kind == BodyEvent::Kind::escape)
      atomic_fetch_add(status->living, -1);
  }

  /// This is for the time after all groups have been joined.
  MOTE_HOST_DEVICE int32_t root_of(int32_t slot) const {
    while (notes[slot].parent_plus_one != 0) slot = notes[slot].parent_plus_one - 1;
    return slot;
  }

  /// The groups that result do not depend on the order of the calls.
  MOTE_HOST_DEVICE void join(int32_t one, int32_t other) const {
    const auto climb = [&](int32_t slot) {
      // Only an atomic operation is sure to see what other threads have just written.
      for (int32_t above = 0; (above = atomic_fetch_add(notes[slot].parent_plus_one, 0)) != 0;)
        slot = above - 1;
      return slot;
    };
    do {
      one = climb(one);
      other = climb(other);
    } while (one != other && !atomic_claim(notes[one < other ? other : one].parent_plus_one,
                                           (one < other ? one : other) + 1));
  }

  /// Returns the pull of the sources on the body in this slot. `source(j)` gives each.
  template <class Source>
  MOTE_HOST_DEVICE Vec3d pull_of_sources(int32_t slot, Vec3d at, const Source& source) const {
    Vec3d sum;
    for (int32_t j = 1; j < sources; ++j) {
      const Sphere& other = source(j);
      const Vec3d apart = other.at - at;
      const double inverse = quick_reciprocal_sqrt(j != slot && other.mass > 0 ? norm2(apart) : 1e300);
      sum = scale_add(other.mass * inverse * (inverse * inverse), apart, sum);
    }
    return sum * rules.constant;
  }
};

}  // namespace mote
