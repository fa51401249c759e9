// A thermostat, a barostat or the minimiser needs these sums at every step.
#pragma once

#include "kernels/forces/force_output.hpp"
#include "kernels/math/upper_triangular.hpp"
#include "kernels/particles/reductions.hpp"

namespace mote {

constexpr int32_t arrays_per_sum = 6;

template <class Real>
struct SumArrays {
  using Rule = Summed;
  const Real* data;
  size_t stride;
  int32_t planes;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    Totals values{};
    for (int32_t plane = 0; plane < arrays_per_sum; ++plane) {
      if (plane < planes) values[plane] = static_cast<double>(data[plane * stride + i]);
    }
    return values;
  }
};

/// Reads the results of SumArrays over PerAtomStress as tensors.
struct StressSums {
  const Totals* sums = nullptr;  ///< Every replica's first arrays_per_sum, then every replica's others.
  int32_t replicas = 1, components = 1;

  MOTE_HOST_DEVICE UpperTriangular motion(int32_t replica) const { return tensor(replica, 0); }
  MOTE_HOST_DEVICE UpperTriangular virial(int32_t replica) const { return tensor(replica, components); }

  MOTE_HOST_DEVICE UpperTriangular tensor(int32_t replica, int32_t first) const {
    const double* values = &sums[first / arrays_per_sum * replicas + replica][first % arrays_per_sum];
    if (components == 1) return UpperTriangular::identity() * (values[0] / 3);
    return {{values[0], values[1], values[2]},
            components == 3 ? Vec3d{} : Vec3d{values[3], values[4], values[5]}};
  }
};

/// Stores m v (x) v on the steps when the last force term could not.
template <class Real>
struct StoreMotionStress {
  ParticleView particles;
  PerAtomStress<Real> stress;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    stress.store_motion(particles, i, particles.acceleration.load(i));
  }
};

/// The minimiser sees the particles through this view.
struct Descent {
  ParticleView particles;
  Vec3d* velocities = nullptr;  ///< The minimiser's own, so that the particles keep theirs.
  std::span<const std::uint8_t> driven_groups;

  MOTE_HOST_DEVICE bool is_held(int32_t i) const {
    return !driven_groups.empty() && driven_groups[particles.entry[i]] != 0;
  }
  MOTE_HOST_DEVICE Vec3d acceleration(int32_t i) const {
    return is_held(i) ? Vec3d{} : particles.acceleration.load(i);
  }
  MOTE_HOST_DEVICE Vec3d& velocity(int32_t i) const { return velocities[particles.data_index_of(i)]; }
};

/// Sums m a . v, m v^2 and m a^2.
struct SumDescent {
  using Rule = Summed;
  Descent descent;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    const Vec3d a = descent.acceleration(i);
    const Vec3d v = descent.velocity(i);
    const double mass = descent.particles.mass[i];
    return {mass * dot(a, v), mass * norm2(v), mass * norm2(a)};
  }
};

/// Finds the largest (m a)^2. A force that is not finite counts as infinite.
struct FindLargestForce {
  using Rule = Largest;
  Descent descent;

  MOTE_HOST_DEVICE Totals operator()(int32_t i) const {
    const double force2 = norm2(descent.acceleration(i) * descent.particles.mass[i]);
    return {std::isfinite(force2) ? force2 : -Largest::identity};
  }
};

}  // namespace mote
