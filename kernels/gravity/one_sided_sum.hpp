// This direct sum in double acts on a list of targets, with no reaction on the sources. It serves integrators
// with predictors and block steps, tracers and mixed softenings. The list's length stays on the device.
#pragma once

#include "kernels/gravity/gravity_result.hpp"
#include "kernels/gravity/softening.hpp"

namespace mote {

struct alignas(16) MovingBody {
  Vec3d at;
  double mass = 0;  ///< Times G.
  Vec3d velocity;
  double softening = 0;  ///< eps^2, or the spline's radius.
};

/// Adds one source's field. An unwanted one, the body itself, is put too far away to matter.
template <bool WithJerk, bool IsSpline>
MOTE_HOST_DEVICE void add_pull(const MovingBody& own, const MovingBody& other, bool wanted,
                               GravityAtBody& sum) {
  const Vec3d apart = other.at - own.at;
  const double softening = own.softening > other.softening ? own.softening : other.softening;
  const double r2 = wanted ? dot_plus(apart, apart, IsSpline ? 0 : softening) : 1e300;
  const double mass = other.mass;
  const double inverse = quick_reciprocal_sqrt(r2);
  double depth = mass * inverse;
  double pull = depth * (inverse * inverse);
  double slope_over_pull = -3 * (inverse * inverse);
  if (IsSpline && r2 < softening * softening) {
    const PointField<double> field = spline_field(r2, 1 / softening);
    depth = mass * field.depth;
    pull = mass * field.pull;
    slope_over_pull = field.slope / field.pull;
  }
  sum.acceleration = scale_add(pull, apart, sum.acceleration);
  sum.potential -= depth;
  if constexpr (WithJerk) {
    const Vec3d closing = other.velocity - own.velocity;
    sum.jerk = scale_add(pull, scale_add(slope_over_pull * dot(apart, closing), apart, closing), sum.jerk);
  }
}

/// A sum with jerks also finds each target's neighbours: the sources that are within its radius, or soon will
/// be.
struct NeighborSearch {
  double radius2 = 0;        ///< It includes the square of any Plummer softening.
  double twice_horizon = 0;  ///< Twice the time for which it looks ahead.
  int32_t found = 0;         ///< The count goes on beyond the room.
  int32_t place = 0;         ///< In the list of targets.
};

/// Adds one source's field and jerk, and returns whether it is a neighbour. A source in the very same place
/// is the body itself or part of its multiple, and does not count. The field also leaves out a neighbour
/// within a hundredth of the radius, whose rounding would drown the other stars' jerk.
template <bool IsSpline>
MOTE_HOST_DEVICE bool add_pull_and_search(const MovingBody& own, const MovingBody& other, double radius2,
                                          double twice_horizon, GravityAtBody& sum) {
  const Vec3d apart = other.at - own.at;
  const double r2 = dot_plus(apart, apart,
                             IsSpline                          ? 0
                             : own.softening > other.softening ? own.softening
                                                               : other.softening);
  add_pull<true, IsSpline>(own, other, r2 > 1e-4 * radius2, sum);
  const double later2 = std::fma(twice_horizon, dot(apart, other.velocity - own.velocity), r2);
  return (r2 > 0) & ((r2 < radius2) | (later2 < radius2));
}

struct OneSidedSum {
  static constexpr int32_t max_slices = 64;
  static constexpr int32_t most_neighbors = 128;

  std::span<MovingBody> bodies;  ///< Those with mass come first.
  int32_t sources = 0;
  bool is_spline = false;
  std::span<int32_t> targets;  ///< In any order, since no target's sum depends on its index.
  int32_t* target_count = nullptr;
  std::span<GravityAtBody> partial_sums;
  int32_t threads_wanted = 0;  ///< To fill the device, the sources are cut into slices when targets are few.
  NeighborSearch* searches = nullptr;  ///< By body. With these, the sum includes the jerks.
  int32_t* found = nullptr;

  MOTE_HOST_DEVICE int32_t* found_for(int32_t body) const {
    return found + static_cast<size_t>(body) * most_neighbors;
  }
  MOTE_HOST_DEVICE void add_neighbor(int32_t body, int32_t source) const {
    const int32_t place = atomic_fetch_add(searches[body].found, 1);
    if (place < most_neighbors) found_for(body)[place] = source;
  }

  template <bool WithJerk>
  MOTE_HOST_DEVICE void add_pull_of(const MovingBody& own, const MovingBody& other,
                                    GravityAtBody& sum) const {
    is_spline ? add_pull<WithJerk, true>(own, other, true, sum)
              : add_pull<WithJerk, false>(own, other, true, sum);
  }

  MOTE_HOST_DEVICE int32_t slices() const {
    constexpr int32_t shortest = 256;
    const int32_t to_fill = threads_wanted / (*target_count > 0 ? *target_count : 1);
    const int32_t most = sources / shortest < max_slices ? sources / shortest : max_slices;
    const int32_t count = to_fill < most ? to_fill : most;
    return count > 1 ? count : 1;
  }

  /// Returns its place in the list.
  MOTE_HOST_DEVICE int32_t add_target(int32_t body) const {
    const int32_t place = atomic_fetch_add(*target_count, 1);
    targets[place] = body;
    return place;
  }

  /// Returns the field on the target at this index in the list.
  MOTE_HOST_DEVICE GravityAtBody total(int32_t place) const {
    GravityAtBody sum;
    const int32_t count = slices();
    for (int32_t slice = 0; slice < count; ++slice)
      sum += partial_sums[static_cast<size_t>(slice) * *target_count + place];
    return sum;
  }
};

/// Copies the particles to the bodies and lists the targets. That list must start empty.
struct PrepareOneSidedSum {
  OneSidedSum query;
  ParticleView particles;
  std::span<const int32_t> body_of_tag;
  ActiveSet active;
  std::span<int32_t> particle_of_body;
  WorkShare share;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t body = body_of_tag[particles.tag[i]];
    query.bodies[body].at = particles.position.load(i);
    particle_of_body[body] = i;
    if (active.has(i) && share.has(i, particles.count())) query.add_target(body);
  }
};

/// Runs over the capacity of the list of targets, since only the device knows its length.
struct StoreOneSidedSum {
  OneSidedSum query;
  std::span<const int32_t> particle_of_body;
  GravityResult result;

  MOTE_HOST_DEVICE void operator()(int32_t place) const {
    if (place >= *query.target_count) return;
    const GravityAtBody field = query.total(place);
    result.store(particle_of_body[query.targets[place]], field.acceleration, -field.potential);
  }
};

}  // namespace mote
