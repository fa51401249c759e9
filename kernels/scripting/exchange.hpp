// These operations pass arrays to and from a script. Its arrays are by tag, and are for a lone system.
#pragma once

#include "kernels/forces/force_output.hpp"
#include "kernels/manybody/centers.hpp"

namespace mote {

enum class ParticleVector { position, velocity, force };

struct ExportVectors {
  ParticleView particles;
  ParticleVector which = ParticleVector::position;
  double force_unit = 1;  ///< Of a unit mass with a unit acceleration.
  Vec3d* by_tag = nullptr;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    by_tag[particles.tag[i]] =
        which == ParticleVector::position
            ? particles.position.load(i) + particles.boxes[0].shift(particles.image.load(i))
        : which == ParticleVector::velocity
            ? particles.velocity.load(i)
            : particles.acceleration.load(i) * (particles.mass[i] * force_unit);
  }
};

/// Gives the particles unwrapped positions and velocities, and leaves the lists if they still hold.
template <class Real>
struct ImportMotion {
  AbortFlag abort_flag;
  ParticleView particles;
  const Vec3d *positions = nullptr, *velocities = nullptr;
  DisplacementTest<Real> lists;
  double cutoff = 0;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t tag = particles.tag[i];
    const Vec3d position = positions[tag] - particles.boxes[0].shift(particles.image.load(i));
    // The usual test counts in integers, which a long jump would overflow.
    if (norm2(position - particles.position.load(i)) > square(cutoff)) {
      atomic_or(lists.stale[0], 1);
      abort_flag.halt(Halt::stale_lists);
    } else {
      lists.moved(abort_flag, i, 0, position);
    }
    particles.position.store(i, position);
    particles.velocity.store(i, velocities[tag]);
  }
};

struct CountNearPairs {
  ParticleView particles;
  const int32_t* counts = nullptr;
  uint32_t* by_tag = nullptr;

  MOTE_HOST_DEVICE void operator()(int32_t i) const { by_tag[particles.tag[i]] = counts[i]; }
};

template <class Real>
struct ExportPairs {
  ParticleView particles;
  NearLists<Real> near;
  const uint32_t* first_pair = nullptr;  ///< By tag.
  int64_t *centers = nullptr, *neighbors = nullptr;
  Vec3d* vectors = nullptr;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t tag = particles.tag[i];
    near.for_each(i, [&](int32_t slot, const Neighbor<Real>& neighbor) {
      const size_t pair = size_t{first_pair[tag]} + slot;
      centers[pair] = tag;
      neighbors[pair] = particles.tag[neighbor.index];
      vectors[pair] = neighbor.offset.template as<double>();
    });
  }
};

/// Takes each particle's energy, and the gradient of the whole energy for each pair's vector.
template <class Real>
struct ImportGradients {
  ParticleView particles;
  NearLists<Real> near;
  const uint32_t* first_pair = nullptr;
  const double* energies = nullptr;
  const Vec3d* gradients = nullptr;
  ScatteredForces<Real> scattered;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t tag = particles.tag[i];
    typename ScatteredForces<Real>::Center center(scattered, i);
    near.for_each(i, [&](int32_t slot, const Neighbor<Real>& neighbor) {
      center.add(neighbor, gradients[size_t{first_pair[tag]} + slot].template as<Real>());
    });
    center.finish(static_cast<Real>(energies[tag]));
  }
};

/// Takes each particle's energy and force. All have the same share of the virial.
template <class Real>
struct ImportForces {
  const double* energies = nullptr;
  const Vec3d* forces = nullptr;
  EnergyVirial<Real> share;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t tag = output.particles.tag[i];
    output.store(i, forces[tag].template as<Real>(),
                 {static_cast<Real>(energies[tag]), share.diagonal, share.off_diagonal});
  }
};

}  // namespace mote
