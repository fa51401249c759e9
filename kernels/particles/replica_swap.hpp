#pragma once

#include "kernels/particles/particle_view.hpp"

namespace mote {

/// Two replicas that trade their particles.
struct ReplicaSwap {
  int32_t first = 0, second = 0;
  double speedup = 1;  ///< Of what goes from the first to the second. The rest slows by as much.
};

/// Over the particles of each swap's first replica.
struct SwapReplicas {
  ParticleView particles;
  std::span<const ReplicaSwap> swaps;

  MOTE_HOST_DEVICE void operator()(int32_t k) const {
    const ReplicaSwap swap = swaps[k / particles.per_replica];
    const int32_t a = swap.first * particles.per_replica + k % particles.per_replica;
    const int32_t b = swap.second * particles.per_replica + k % particles.per_replica;
    const auto alltoall_vectors = [&](auto planes) {
      const auto of_a = planes.load(a);
      planes.store(a, planes.load(b));
      planes.store(b, of_a);
    };
    const auto alltoall = [&](auto values) {
      const auto of_a = values[a];
      values[a] = values[b];
      values[b] = of_a;
    };
    const Vec3d velocity = particles.velocity.load(a);
    particles.velocity.store(a, particles.velocity.load(b) * (1 / swap.speedup));
    particles.velocity.store(b, velocity * swap.speedup);
    alltoall_vectors(particles.position);
    alltoall_vectors(particles.image);
    alltoall(particles.mass);
    alltoall(particles.type);
    alltoall(particles.tag);
  }
};

}  // namespace mote
