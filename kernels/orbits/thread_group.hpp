// A thread group steps one planetary system: either one thread that holds every body, or a lane of a warp for
// each.
//
// Its Coordinates hold x, y and z of each body that this thread owns. It offers size(), mass(body) times G,
// owned() and body_at(local); share(values, slot), whose result gives any body's vector until that slot's
// next use; set(values, body, vector), which passes over others' bodies; largest() and any() over the
// threads; and evaluate(position, acceleration). All its threads must make the same calls.
//
// A group that satisfies TakesAddedForces may also have forces that depend on the time and the velocities.
#pragma once

#include "kernels/math/vec3.hpp"

// A lane's arrays stay in registers only if every index is known when compiling.
#if defined(__CUDACC__)
#define MOTE_UNROLLED_FOR_LANES MOTE_UNROLL
#define MOTE_OVER_COORDINATES MOTE_UNROLL
#else
#define MOTE_UNROLLED_FOR_LANES
#define MOTE_OVER_COORDINATES _Pragma("omp simd")
#endif

namespace mote {

template <class ThreadGroup>
concept TakesAddedForces = requires(ThreadGroup& group) {
  group.has_added_forces();
};

template <class Coordinates>
MOTE_HOST_DEVICE void add_multiple(Coordinates& sums, double factor, const Coordinates& terms) {
  MOTE_OVER_COORDINATES
  for (size_t i = 0; i < sums.size(); ++i) sums[i] = std::fma(factor, terms[i], sums[i]);
}

template <class Coordinates>
MOTE_HOST_DEVICE Vec3d vector_in(const Coordinates& values, size_t local) {
  return {values[3 * local], values[3 * local + 1], values[3 * local + 2]};
}

template <class Coordinates>
MOTE_HOST_DEVICE void set_vector(Coordinates& values, size_t local, Vec3d value) {
  values[3 * local] = value.x;
  values[3 * local + 1] = value.y;
  values[3 * local + 2] = value.z;
}

/// Returns a body's acceleration, with the same bits as summing each pair once in the order of the bodies.
template <class ThreadGroup, class Positions>
MOTE_HOST_DEVICE Vec3d pull_on(const ThreadGroup& group, size_t body, const Positions& position_of) {
  const Vec3d at = position_of(body);
  Vec3d sum;
  for (size_t turn = 0; turn + 1 < group.size(); ++turn) {
    const size_t other = turn < body ? turn : turn + 1;
    const Vec3d apart = position_of(other) - at;
    const double r2 = norm2(apart);
    if (group.mass(other) > 0) sum = scale_add(1 / (r2 * std::sqrt(r2)) * group.mass(other), apart, sum);
  }
  return sum;
}

}  // namespace mote
