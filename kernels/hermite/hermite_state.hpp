// This is the fourth-order Hermite scheme with block steps (Makino & Aarseth 1992), in which the force of a
// body's neighbours is summed at each of its steps, and that of the rest at longer regular steps (Ahmad &
// Cohen 1973). The clock lives on the device, so the host queues block steps without knowing which bodies
// they move.
//
// The scheme steps nodes. A node is a single star, or the centre of mass of a multiple, which takes the index
// of its first star. Lists of neighbours name stars, so they hold when multiples form and part.
#pragma once

#include "kernels/core/lane_team.hpp"
#include "kernels/gravity/friction.hpp"
#include "kernels/gravity/one_sided_sum.hpp"

namespace mote {

/// A node on level l takes 2^l steps in a cycle, at whose end all are synchronised.
constexpr int hermite_levels = 60;
constexpr int64_t ticks_per_cycle = int64_t{1} << hermite_levels;
/// A new node is on this level until a pass in which no time goes by has given it its forces.
constexpr int32_t new_level = hermite_levels + 1;
/// The other stars of a multiple are on this one.
constexpr int32_t no_level = -1;

struct HermiteClock {
  double first_time = 0;
  double cycle_time = 0;
  int64_t cycles = 0, tick = 0, step = 0;
  int64_t goal_step = 0;
  double goal_time = 0;
  // These are about the pass under way, which is at next_tick and `beyond`.
  int64_t next_tick = 0;
  double beyond = 0;
  int32_t least_level = 0;
  bool has_regular_steps = false;
  int32_t active = 0, followed = 0;
  /// These are the binary exponents of the first steps. The shortest's is negated.
  int32_t shortest_start = 0, longest_start = 0;
  int32_t population[new_level + 1] = {}, regular_population[new_level + 1] = {};

  MOTE_HOST_DEVICE double duration(int64_t ticks) const {
    return static_cast<double>(ticks) * (cycle_time / ticks_per_cycle);
  }
  MOTE_HOST_DEVICE double step_on(int level) const { return duration(ticks_per_cycle >> level); }
  MOTE_HOST_DEVICE double time_at(int64_t ticks) const {
    return first_time + (static_cast<double>(cycles) * cycle_time + duration(ticks));
  }
  MOTE_HOST_DEVICE double since(int64_t then) const { return duration(next_tick - then) + beyond; }
  /// Returns the level of the longest step that can begin now.
  MOTE_HOST_DEVICE int aligned_level() const {
    return tick == 0 ? 0 : leading_zeros(static_cast<uint64_t>(tick & -tick)) - (63 - hermite_levels);
  }
};

/// A place is kept in two parts, so that separations have all their digits however far they are from the
/// origin.
struct Predicted {
  Vec3d base, travel, velocity;

  MOTE_HOST_DEVICE Vec3d at() const { return base + travel; }
  MOTE_HOST_DEVICE Vec3d from(const Predicted& origin) const {
    return (base - origin.base) + (travel - origin.travel);
  }
};

/// A node at the end of its last step.
struct alignas(16) NodeMotion {
  Vec3d position, lost, velocity, acceleration, jerk;
  int64_t tick = 0;

  MOTE_HOST_DEVICE Predicted after(double dt) const {
    return {position,
            scale_add(dt, scale_add(dt / 2, scale_add(dt * (1.0 / 3), jerk, acceleration), velocity), lost),
            scale_add(dt, scale_add(dt / 2, jerk, acceleration), velocity)};
  }
};

struct ForceAndJerk {
  Vec3d acceleration, jerk;

  MOTE_HOST_DEVICE ForceAndJerk operator+(const ForceAndJerk& other) const {
    return {acceleration + other.acceleration, jerk + other.jerk};
  }
  MOTE_HOST_DEVICE ForceAndJerk after(double dt) const { return {scale_add(dt, jerk, acceleration), jerk}; }
};

/// What only a node's own steps read.
struct NodeForces {
  ForceAndJerk near, outside;  ///< Of the neighbours and of the potentials, at its last step.
  ForceAndJerk far;            ///< Of the other stars, at its last regular step.
  Vec3d snap, crackle;         ///< These serve for output between steps.
  int64_t regular_tick = 0;
  double radius = 0;  ///< Of the next list of neighbours.
  int32_t neighbors = 0;
  int32_t usual_level = 0;  ///< Of its regular steps, but for those that come early.
  int32_t wish = -1;        ///< The node that it would join, or itself if it would part, or -1.
};

struct Levels {
  int32_t level, regular_level;
};

struct alignas(16) Star {
  double gm = 0, softening = 0;
  int32_t multiple = -1;  ///< Its node, unless it is single.
  int32_t level = new_level, regular_level = new_level;
  int32_t is_followed = 0;  ///< It is the node of a multiple whose orbits are integrated.
};

struct SymmetricTensor {
  Vec3d diagonal, off_diagonal;  ///< The second is xy, xz and yz.

  /// Adds factor (v v - v^2 / 3), which has no trace.
  MOTE_HOST_DEVICE void add_traceless(double factor, Vec3d v) {
    const double third = norm2(v) * (1.0 / 3);
    diagonal = scale_add(factor, Vec3d{v.x * v.x - third, v.y * v.y - third, v.z * v.z - third}, diagonal);
    off_diagonal = scale_add(factor, Vec3d{v.x * v.y, v.x * v.z, v.y * v.z}, off_diagonal);
  }
  MOTE_HOST_DEVICE SymmetricTensor operator+(const SymmetricTensor& other) const {
    return {diagonal + other.diagonal, off_diagonal + other.off_diagonal};
  }
  MOTE_HOST_DEVICE Vec3d operator*(Vec3d v) const {
    return {dot(Vec3d{diagonal.x, off_diagonal.x, off_diagonal.y}, v),
            dot(Vec3d{off_diagonal.x, diagonal.y, off_diagonal.z}, v),
            dot(Vec3d{off_diagonal.y, off_diagonal.z, diagonal.z}, v)};
  }
  MOTE_HOST_DEVICE double size() const { return std::sqrt(norm2(diagonal) + 2 * norm2(off_diagonal)); }
};

/// What surrounds a node.
struct Surroundings {
  double nearest = HUGE_VAL;             ///< The distance of the nearest star.
  double time_scale = HUGE_VAL;          ///< The shortest in which a tide that matters changes.
  double strength = 0;                   ///< The sum of the tides' sizes, over length.
  double outside_strength = 0;           ///< That of the potentials alone.
  SymmetricTensor tide, weak_tide;       ///< The second leaves out the perturbers.
  std::array<uint64_t, 2> perturbers{};  ///< A bit for each place in the list of neighbours.
};

/// A star of a multiple, relative to its centre of mass.
struct MemberState {
  Vec3d at, velocity;
  Vec3d seen_at, seen_velocity;  ///< Outsiders see a tight inner pair as one point.
  double owed_angle = 0;         ///< The mean anomaly that slowing down has kept from its pair.
};

struct Multiple {
  static constexpr int most_stars = 6;

  int32_t size = 0;
  std::array<int32_t, most_stars> stars{};
  double gm = 0;
  int64_t tick = 0;            ///< Of its members' states.
  double extent = 0;           ///< How far apart its stars go.
  double rate = 0;             ///< The mean motion of its slowest orbit, or zero if one is unbound.
  double stride = 0;           ///< The next regularised step.
  SymmetricTensor quadrupole;  ///< Over its mass, and averaged over its orbits.
  SymmetricTensor far_tide;    ///< Of the stars that are no neighbours, at its last regular step.
  Surroundings around;         ///< At its node's last step.
};

/// Where eta is smaller, every approximation is made less readily.
struct MultipleRules {
  bool is_on = false;
  bool keeps_paths = false;    ///< Each step must follow the stars' paths, for contacts.
  double weak_tide = 0;        ///< Beside a pair's own pull, a weaker tide may be averaged over its orbit.
  double resolved_within = 0;  ///< In extents, or in radians of its orbit while an outsider passes.

  /// Returns the strength below which a tide's changes do not matter to something this large.
  MOTE_HOST_DEVICE double least_tide(double extent, double gm) const {
    return 0.01 * weak_tide * gm / (extent * extent * extent);
  }
};

struct HermiteState {
  /// With no more sources than this, all are everyone's neighbours.
  static constexpr int32_t most_neighbors = OneSidedSum::most_neighbors;

  int32_t count = 0, sources = 0;  ///< Stars are in the one-sided sum's order.
  HermiteClock* clock = nullptr;
  Star* stars = nullptr;
  NodeMotion* motions = nullptr;
  NodeForces* forces = nullptr;
  int32_t* lists = nullptr;        ///< Null if all sources are neighbours.
  Predicted* predicted = nullptr;  ///< Null unless they are.
  Multiple* multiples = nullptr;
  MemberState* members = nullptr;
  NodeMotion* next_motions = nullptr;  ///< A step's results wait in these three until every node has stepped.
  Levels* next_levels = nullptr;
  Surroundings* next_surroundings = nullptr;
  int32_t *active = nullptr, *followed = nullptr;
  OneSidedSum query;
  Friction friction;  ///< It has the external potentials too.
  double eta = 0;
  double total_gm = 0, wanted_neighbors = 0;
  MultipleRules rules;

  MOTE_HOST_DEVICE int32_t node_of(int32_t star) const {
    return stars[star].multiple < 0 ? star : stars[star].multiple;
  }
  MOTE_HOST_DEVICE double gm_of(int32_t node) const {
    return stars[node].multiple < 0 ? stars[node].gm : multiples[node].gm;
  }
  MOTE_HOST_DEVICE double extent_of(int32_t node) const {
    return stars[node].multiple < 0 ? 0 : multiples[node].extent;
  }
  MOTE_HOST_DEVICE int32_t size_of(int32_t node) const {
    return stars[node].multiple < 0 ? 1 : multiples[node].size;
  }
  MOTE_HOST_DEVICE int32_t neighbors_of(int32_t node) const {
    return lists == nullptr ? sources : forces[node].neighbors;
  }
  MOTE_HOST_DEVICE int32_t* list_of(int32_t node) const {
    return lists + static_cast<size_t>(node) * most_neighbors;
  }
  MOTE_HOST_DEVICE int32_t neighbor(int32_t node, int32_t place) const {
    return lists == nullptr ? place : list_of(node)[place];
  }

  /// Returns the square of a distance, which softening keeps from zero.
  MOTE_HOST_DEVICE double softened2(Vec3d apart, double softening) const {
    return query.is_spline ? std::fmax(norm2(apart), square(softening / 2)) : norm2(apart) + softening;
  }

  /// Predicts a node for the pass under way.
  MOTE_HOST_DEVICE Predicted predict(int32_t node) const {
    return motions[node].after(clock->since(motions[node].tick));
  }

  template <class Visit>
  MOTE_HOST_DEVICE void for_each_perturber(int32_t node, const Visit& visit) const {
    MOTE_ROLLED
    for (int word = 0; word < 2; ++word) {
      for (uint64_t bits = multiples[node].around.perturbers[word]; bits != 0; bits &= bits - 1)
        visit(neighbor(node, 64 * word + 63 - leading_zeros(bits & -bits)));
    }
  }

  MOTE_HOST_DEVICE void set_levels(int32_t node, int32_t level, int32_t regular_level) const {
    const auto move = [](int32_t* population, int32_t& own, int32_t wanted) {
      if (own == wanted) return;
      if (own != no_level) atomic_fetch_add(population[own], -1);
      if (wanted != no_level) atomic_fetch_add(population[wanted], 1);
      own = wanted;
    };
    move(clock->population, stars[node].level, level);
    move(clock->regular_population, stars[node].regular_level, regular_level);
  }
};

}  // namespace mote
