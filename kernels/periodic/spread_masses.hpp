// Puts bodies on the mesh that PME uses. A halo's core may hold millions on one point, so the words are wide.
#pragma once

#include "kernels/electrostatics/mesh.hpp"
#include "kernels/periodic/images.hpp"

namespace mote {

/// The box is not tilted. Each position's `particle` is its own place in the sequence.
template <class Real>
struct SpreadMasses : MeshSpreading<Real, uint64_t> {
  /// A gathered force is divided by the mass, so a massless body has this one. It is too small to pull.
  static constexpr double least_mass = 0x1p-60;

  ParticleView particles;
  const int32_t* sequence;  ///< Null for the particles' own.
  Vec3d per_edge;
  double per_mass;

  MOTE_HOST_DEVICE MeshPosition<Real> place(int32_t k) const {
    const int32_t i = sequence == nullptr ? k : sequence[k];
    MeshPosition<Real> packed{
        .charge = static_cast<Real>(std::fmax(particles.mass[i] * per_mass, least_mass)), .particle = k};
    packed.locate(scaled(particles.position.load(i), per_edge), this->shape);
    return this->placed[k] = packed;
  }
};

}  // namespace mote
