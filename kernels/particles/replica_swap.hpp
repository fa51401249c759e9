#pragma once

#include "kernels/particles/particle_view.hpp"

namespace mote {

/// Names two replicas that exchange their particles.
struct ReplicaSwap {
  int32_t first = 0, second = 0;
  double speedup = 1;  ///< Scales the velocities that go to the second, and divides the others.
};

/// Runs over the particles of each swap's first replica.
struct SwapReplicas {
  ParticleView particles;
  std::span<const ReplicaSwap> swaps;

  MOTE_HOST_DEVICE void operator()(int32_t k) const {
    const ReplicaSwap swap = swaps[k / particles.per_replica];
    const int32_t a = swap.first * particles.per_replica + k % particles.per_replica;
    const int32_t b = swap.second * particles.per_replica + k % particles.per_replica;
    ParticleView::for_each_field([&](auto array, Field field) {
      if (field.travels) exchange(particles.*array, a, b);
    });
    particles.velocity.store(a, particles.velocity.load(a) * (1 / swap.speedup));
    particles.velocity.store(b, particles.velocity.load(b) * swap.speedup);
  }

  template <class T>
  MOTE_HOST_DEVICE static void exchange(std::span<T> array, size_t a, size_t b) {
    const T of_a = array[a];
    array[a] = array[b];
    array[b] = of_a;
  }
  template <class T>
  MOTE_HOST_DEVICE static void exchange(Vec3Array<T> array, int32_t a, int32_t b) {
    const Vec3<T> of_a = array.load(a);
    array.store(a, array.load(b));
    array.store(b, of_a);
  }
};

}  // namespace mote
